select order_id, store, product from {{ source('exports', 'orders') }}
