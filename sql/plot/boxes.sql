{# For the commonest levels: the quartiles, the whiskers' ends, and the values beyond them that are furthest out. #}
{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, [column], level) }},
boxes AS (
    SELECT level, count(*) AS count, quantile_cont(x0, [0.25, 0.5, 0.75]) AS quartiles, count(*) OVER () AS levels
    FROM picked
    WHERE x0 IS NOT NULL
    GROUP BY level
    ORDER BY count DESC, level ASC NULLS LAST
    LIMIT {{ most }}
),
placed AS (
    SELECT *, greatest(quartiles[1] - x0, x0 - quartiles[3]) - 1.5 * (quartiles[3] - quartiles[1]) AS beyond
    FROM picked JOIN boxes ON picked.level IS NOT DISTINCT FROM boxes.level
    WHERE x0 IS NOT NULL
)
SELECT
    level, count, levels, quartiles[1] AS q1, quartiles[2] AS median, quartiles[3] AS q3,
    min(x0) FILTER (beyond <= 0) AS low,
    max(x0) FILTER (beyond <= 0) AS high,
    count(*) FILTER (beyond > 0) AS outliers,
    arg_max(x0, beyond, {{ dots }}) FILTER (beyond > 0) AS furthest
FROM placed
GROUP BY level, count, levels, quartiles
ORDER BY TRY_CAST(level AS DOUBLE) ASC NULLS LAST, level ASC NULLS LAST
