{% from "fragments/trees.sql" import stacked, within %}
{# For each of the numbers `names`, within `bounds`: the steps up to a different value, and those of at most `gap`. #}
SELECT name, count(previous) AS steps, count(CASE WHEN x <= previous + {{ gap | literal }} THEN 1 END) AS short_steps
FROM (
    SELECT name, x, lag(x) OVER (PARTITION BY name ORDER BY x) AS previous
    FROM (
        SELECT name, max(x) AS x FROM {{ stacked(rows, names, "node") }} AS stacked GROUP BY name, {{ within(bounds) }}
    ) AS different
) AS neighbours
{% if bounds[1] is not none %}
WHERE x <= {{ bounds[1] | literal }}
{% endif %}
GROUP BY name
