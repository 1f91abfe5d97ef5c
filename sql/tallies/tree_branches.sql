{% from "fragments/trees.sql" import branched %}
{# The weight of each class in each branch of the `splits`. #}
SELECT node, branch, label, CAST(sum(weight) AS DOUBLE) AS weight
FROM (
    {{ branched(rows, numbers, categories) | indent }}
) AS branched
GROUP BY node, branch, label
