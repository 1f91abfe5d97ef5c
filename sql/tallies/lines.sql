{% from "fragments/values.sql" import finite, stacked %}
{# Per group and column of `numbers`, the least-squares line against the column `against`, over the rows where both
   are finite. It passes through (center, mean), and its slope is covariance / variance if `against` varies. #}
SELECT
    group_id,
    name,
    favg(y) AS mean,
    min(x) < max(x) AS varies,
    covar_pop(y, x) AS covariance,
    var_pop(x) AS variance,
    favg(x) AS center
FROM (
    SELECT group_id, name, {{ finite("x") }} AS y, {{ finite(against) }} AS x
    FROM {{ stacked("numbers", names, "group_id, " ~ against) }} AS cells
) AS points
WHERE x IS NOT NULL AND y IS NOT NULL
GROUP BY group_id, name
