{% from "fragments/trees.sql" import stacked %}
{# For each of the `cuts`, which are on the numbers `names`: the greatest value that its threshold admits. #}
WITH merged AS (
    SELECT DISTINCT CAST(-1 AS BIGINT) AS node, name, x FROM {{ stacked("level_0", names, "label") }} AS stacked
    UNION ALL
    SELECT node, name, threshold FROM cuts
),
running AS (
    SELECT node, max(CASE WHEN node < 0 THEN x END) OVER (PARTITION BY name ORDER BY x, node ROWS UNBOUNDED PRECEDING) AS lowered
    FROM merged
)
SELECT node, lowered FROM running WHERE node >= 0
