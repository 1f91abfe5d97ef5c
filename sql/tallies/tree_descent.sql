{% from "fragments/trees.sql" import branched %}
{# The rows of the next level. `routes` leads a branch to its child, and branch -1 to every child, each with its share. #}
SELECT child AS node, label, weight * share AS weight, {{ (numbers + categories) | join(", ") }}
FROM (
    {{ branched(rows, numbers, categories) | indent }}
) AS branched
JOIN routes ON routes.node = branched.node AND routes.branch = branched.branch
