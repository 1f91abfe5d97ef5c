from dbmine.association_rules(
    '{{ ref("stg_orders") }}', 'order_id', 'product', min_support := 0.03, min_lift := 2, drop_redundant := true
)
