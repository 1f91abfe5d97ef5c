{# Per group of `estimates`: its rows, the `n` that have `actual`, `predicted` and `weight`, and their weighted sums. #}
{% set times = "weight * " if is_weighted else "" %}
WITH usable AS NOT MATERIALIZED (
    SELECT
        group_id,
        CASE WHEN predicted IS NOT NULL {{ "AND weight > 0 " if is_weighted }}THEN actual END AS actual,
        predicted,
        weight,
        actual IS NOT NULL AND predicted IS NOT NULL AND weight IS NOT NULL AS is_complete
    FROM estimates
),
-- Shifting by a rough centre keeps a large offset from cancelling the digits. A constant is its own centre.
centers AS (
    SELECT
        group_id,
        count(*) AS row_count,
        count(*) FILTER (WHERE is_complete) AS n,
        {{ "sum(weight) FILTER (WHERE actual IS NOT NULL)" if is_weighted else "CAST(count(actual) AS DOUBLE)" }} AS weight,
        min(actual) AS least_actual,
        max(actual) AS greatest_actual,
        sum({{ times }}actual) AS total
    FROM usable
    GROUP BY group_id
),
sums AS (
    SELECT
        group_id,
        sum({{ times }}abs(actual - predicted)) AS absolute_errors,
        sum({{ times }}(actual - predicted) * (actual - predicted)) AS squared_errors,
        sum({{ times }}(actual - center)) AS deviations,
        sum({{ times }}(actual - center) * (actual - center)) AS squared_deviations
    FROM usable JOIN (
        SELECT group_id, least(greatest(total / nullif(weight, 0), least_actual), greatest_actual) AS center FROM centers
    ) AS clamped USING (group_id)
    GROUP BY group_id
)
SELECT
    group_id, row_count, n, weight, absolute_errors, squared_errors, deviations, squared_deviations,
    greatest(abs(least_actual), abs(greatest_actual)) AS largest
FROM centers JOIN sums USING (group_id)
