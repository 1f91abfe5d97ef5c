{# Per group of `outcomes` and pair of `actual` and `predicted`: its rows, those that have a `weight`, and its sum. #}
SELECT
    group_id,
    actual,
    predicted,
    count(*) AS row_count,
    {% if is_weighted %}
    count(weight) AS weighed_count,
    coalesce(sum(weight), 0) AS weight
    {% else %}
    count(*) AS weighed_count,
    CAST(count(*) AS DOUBLE) AS weight
    {% endif %}
FROM outcomes
GROUP BY group_id, actual, predicted
