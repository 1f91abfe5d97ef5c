{% from "fragments/trees.sql" import descended %}
{# Where the rows are after `depth` steps along `routes`: their weight by class, and by the marks of the routes taken. #}
WITH step_0 AS (SELECT *, CAST('' AS VARCHAR) AS trail FROM level_0)
{%- for step in range(depth) %},
step_{{ step + 1 }} AS (
    {{ descended("step_%d" % step, numbers, categories, ["trail || mark AS trail"]) | indent }}
)
{%- endfor +%}
SELECT node, label, trail, CAST(sum(weight) AS DOUBLE) AS weight
FROM step_{{ depth }}
GROUP BY node, label, trail
