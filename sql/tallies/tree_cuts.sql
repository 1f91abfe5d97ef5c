{% import "dialects/" ~ dialect ~ ".sql" as db %}
{% from "fragments/trees.sql" import times_log %}
{# For each of the `nodes` and each of the numbers `names`, the cuts that are near the best and pay for themselves:
   the bits of information saved, the weight below, and the values on either side; then the weight of the rows that have
   a value, and the number of cuts that leave enough of it on both sides. #}
{% set cells = db.stacked(rows, names, "node, label, weight") %}
{% macro by_class(prefix) %}
{% for label in range(classes) %}, CAST(sum(CASE WHEN label = {{ label }} THEN weight ELSE 0 END) AS DOUBLE) AS {{ prefix }}{{ label }}{% endfor %}
{% endmacro %}
WITH totals AS (
    SELECT node, name, CAST(sum(weight) AS DOUBLE) AS known{{ by_class("all_") }}
    FROM {{ cells }} AS stacked
    GROUP BY node, name
),
by_value AS (
    SELECT node, name, x{{ by_class("own_") }}
    FROM {{ cells }} AS stacked
    GROUP BY node, name, x
),
running AS (
    SELECT
        node, name, x AS low, lead(x) OVER ascending AS high
        {%- for label in range(classes) %},
        sum(own_{{ label }}) OVER (ascending ROWS UNBOUNDED PRECEDING) AS below_{{ label }}
        {%- endfor +%}
    FROM by_value
    WINDOW ascending AS (PARTITION BY node, name ORDER BY x)
),
sides AS (
    SELECT *, {% for label in range(classes) %}{{ " + " if label }}below_{{ label }}{% endfor %} AS below
    FROM running
    JOIN totals USING (node, name)
    WHERE low + CASE name{% for name in names %} WHEN '{{ name }}' THEN {{ gaps[name] | literal }}{% endfor %} END < high
),
scored AS MATERIALIZED (
    SELECT
        node, name, below, low, high, known,
        {{ times_log("known", slack) }} - {{ times_log("below", slack) }} - {{ times_log("known - below", slack) }}
        {% for label in range(classes) %}
        + ({{ times_log("below_%d" % label, slack) }}
            + {{ times_log("all_%d - below_%d" % (label, label), slack) }}
            - {{ times_log("all_%d" % label, slack) }})
        {% endfor %}
        AS saved
    FROM sides
    WHERE least(below, known - below) >= greatest(
        least(known / {{ 10 * classes }}, {{ most_demanded | literal }}), {{ min_leaf | literal }}
    ) - {{ slack | literal }}
),
best AS (
    SELECT node, name, max(saved) AS most, count(*) AS cuts FROM scored GROUP BY node, name
)
SELECT node, name, saved, below, low, high, known, cuts
FROM scored
JOIN best USING (node, name)
JOIN nodes USING (node)
WHERE saved >= greatest(most - {{ near | literal }} * total, ln(CAST(cuts AS DOUBLE)) / ln(CAST(2 AS DOUBLE)))
