{# The means of the columns in the commonest levels. #}
{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, columns, level) }}
SELECT level, count(*) OVER () AS levels{% for _ in columns %}, avg(x{{ loop.index0 }}) AS x{{ loop.index0 }}{% endfor +%}
FROM picked
GROUP BY level
ORDER BY count(*) DESC, level ASC NULLS LAST
LIMIT {{ most }}
