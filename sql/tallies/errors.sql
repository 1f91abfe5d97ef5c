{# Per group of `estimates`: its rows, the `n` that have `actual`, `predicted` and `weight`, and their weighted sums. #}
{% set times = "weight * " if is_weighted else "" %}
WITH usable AS NOT MATERIALIZED (
    SELECT
        group_id,
        CASE WHEN predicted IS NOT NULL {{ "AND weight > 0 " if is_weighted }}THEN actual END AS actual,
        predicted,
        weight,
        CASE WHEN actual IS NOT NULL AND predicted IS NOT NULL THEN weight END AS used_weight
    FROM estimates
),
-- Shifting by a rough centre keeps a large offset from cancelling the digits. A constant is its own centre.
centers AS MATERIALIZED (
    SELECT *, least(greatest(total / nullif(total_weight, 0), lowest), highest) AS center
    FROM (
        SELECT
            group_id,
            count(*) AS row_count,
            count({{ "used_weight" if is_weighted else "actual" }}) AS n,
            {{ "sum(used_weight)" if is_weighted else "CAST(count(actual) AS DOUBLE)" }} AS total_weight,
            min(actual) AS lowest,
            max(actual) AS highest,
            sum({{ times }}actual) AS total
        FROM usable
        GROUP BY group_id
    ) AS totals
),
sums AS (
    SELECT
        group_id,
        sum({{ times }}abs(miss)) AS absolute_errors,
        sum({{ times }}miss * miss) AS squared_errors,
        sum({{ times }}deviation) AS deviations,
        sum({{ times }}deviation * deviation) AS squared_deviations
    FROM (
        SELECT group_id, weight, actual - predicted AS miss, actual - center AS deviation
        -- The filter also tells the planner which side is the smaller.
        FROM usable JOIN (SELECT group_id, center FROM centers WHERE n > 0) AS known USING (group_id)
    ) AS shifted
    GROUP BY group_id
)
SELECT
    group_id, row_count, n, total_weight AS weight, absolute_errors, squared_errors, deviations, squared_deviations,
    greatest(abs(lowest), abs(highest)) AS largest
FROM centers LEFT JOIN sums USING (group_id)
