{% from "fragments/values.sql" import finite %}
{# Per group of `responses`: the sums of squares of the finite `x` between and within the values of `level`,
   and its largest magnitude. #}
WITH usable AS NOT MATERIALIZED (
    SELECT group_id, level, x
    FROM (SELECT group_id, level, {{ finite("x") }} AS x FROM responses) AS finite
    WHERE x IS NOT NULL AND level IS NOT NULL
),
-- Shifting by a rough centre keeps a large offset from cancelling the digits.
centers AS (SELECT group_id, avg(x) AS center, max(abs(x)) AS largest FROM usable GROUP BY group_id),
levels AS (
    SELECT group_id, largest, count(*) AS n, favg(x - center) AS mean, var_pop(x - center) AS variance
    FROM usable JOIN centers USING (group_id)
    GROUP BY group_id, largest, level
)
SELECT
    group_id,
    CAST(sum(n) AS BIGINT) AS n,
    count(*) AS level_count,
    CASE WHEN min(mean) = max(mean) THEN 0 ELSE sum(n * (mean - overall) * (mean - overall)) END AS ss_between,
    sum(n * variance) AS ss_within,
    max(largest) AS largest
FROM (SELECT *, sum(n * mean) OVER (PARTITION BY group_id) / sum(n) OVER (PARTITION BY group_id) AS overall FROM levels) AS compared
GROUP BY group_id
