{# The means of the columns in so many runs of rows, in the order of the first column. #}
{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, columns) }}
SELECT pixel, [{% for _ in columns %}avg(x{{ loop.index0 }}), {% endfor %}] AS means
FROM (SELECT *, ntile({{ count }}) OVER (ORDER BY x0 ASC NULLS LAST) - 1 AS pixel FROM picked)
GROUP BY pixel
ORDER BY pixel ASC
