{# The largest cells of the columns `path`, by their rows or by the sum of `size`. #}
{% from "fragments/values.sql" import category %}
{% from "plot/values.sql" import measured %}
SELECT
    *,
    {% for _ in range(path | length + 1) %}
    sum(size) OVER (PARTITION BY path[:{{ loop.index0 }}]) AS total_{{ loop.index0 }},
    {% endfor %}
    min(least_size) OVER () AS least
FROM (
    SELECT path, sum(size) AS size, min(size) AS least_size
    FROM (SELECT [{% for column in path %}{{ category(column) }}, {% endfor %}] AS path, {{ measured(size) if size else "CAST(1 AS DOUBLE)" }} AS size FROM {{ rows }})
    GROUP BY path
    HAVING sum(size) <> 0 OR min(size) < 0
)
ORDER BY size DESC, path ASC
LIMIT {{ most }}
