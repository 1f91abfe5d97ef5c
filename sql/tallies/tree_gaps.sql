{% import "dialects/" ~ dialect ~ ".sql" as db %}
{# For each of the numbers `names`: its different values, and how many of them lie within `gap` above another. #}
SELECT name, count(*) AS distinct_count, count(CASE WHEN x <= previous + {{ gap | literal }} THEN 1 END) AS close_count
FROM (
    SELECT name, x, lag(x) OVER (PARTITION BY name ORDER BY x) AS previous
    FROM (SELECT DISTINCT name, x FROM {{ db.stacked(rows, names, "node") }} AS stacked) AS different
) AS neighbours
GROUP BY name
