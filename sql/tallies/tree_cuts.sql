{% from "fragments/trees.sql" import stacked, times_log, total, within %}
{# For each of the `nodes` and each of the numbers `names`, the best cut within `bounds`, and those near it that pay for
   themselves: the bits of information saved, the weight below, and the values on either side; then the weight of the
   rows that have a value, and the number of cuts within `bounds` that leave enough of it on both sides.
   Sums over a node's values come `by_window` for Spark, which would work a CTE out again for each reader. #}
{% set ascending = "PARTITION BY node, name ORDER BY x" %}
WITH by_value AS MATERIALIZED (
    SELECT
        node, name, max(x) AS x
        {%- for label in range(classes) %},
        CAST(sum(CASE WHEN label = {{ label }} THEN weight ELSE 0 END) AS DOUBLE) AS own_{{ label }}
        {%- endfor +%}
    FROM {{ stacked(rows, names, "node, label, weight") }} AS stacked
    GROUP BY node, name, {{ within(bounds) }}
),
{% if not by_window %}
totals AS (
    SELECT node, name{% for label in range(classes) %}, sum(own_{{ label }}) AS all_{{ label }}{% endfor +%}
    FROM by_value
    GROUP BY node, name
),
{% endif %}
running AS (
    SELECT
        node, name, x AS low, lead(x) OVER ({{ ascending }}) AS high
        {%- for label in range(classes) %},
        {% if by_window %}
        sum(own_{{ label }}) OVER ({{ ascending }} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS all_{{ label }},
        {% endif %}
        sum(own_{{ label }}) OVER ({{ ascending }} ROWS UNBOUNDED PRECEDING) AS below_{{ label }}
        {%- endfor +%}
    FROM by_value
),
sides AS (
    SELECT *, {{ total("below_{0}", classes) }} AS below, {{ total("all_{0}", classes) }} AS known
    FROM running{{ " JOIN totals USING (node, name)" if not by_window }}
    WHERE low + CASE name{% for name in names %} WHEN '{{ name }}' THEN {{ gaps[name] | literal }}{% endfor %} END < high
    {% if bounds[1] is not none %}
        AND high <= {{ bounds[1] | literal }}
    {% endif %}
),
scored AS MATERIALIZED (
    SELECT
        node, name, below, low, high, known,
        {{ times_log("known", slack) }} - {{ times_log("below", slack) }} - {{ times_log("known - below", slack) }}
        + {{ total(times_log("below_{0}", slack) ~ "\n            + " ~ times_log("all_{0} - below_{0}", slack)
            ~ "\n            - " ~ times_log("all_{0}", slack), classes, "\n        + ") }}
        AS saved
    FROM sides
    WHERE least(below, known - below) >= greatest(
        least(known / {{ 10 * classes }}, {{ most_demanded | literal }}), {{ min_leaf | literal }}
    ) - {{ slack | literal }}
),
best AS (
    {% if by_window %}
    SELECT *, max(saved) OVER (PARTITION BY node, name) AS most, count(*) OVER (PARTITION BY node, name) AS cuts FROM scored
    {% else %}
    SELECT node, name, max(saved) AS most, count(*) AS cuts FROM scored GROUP BY node, name
    {% endif %}
),
near AS (
    SELECT
        node, name, saved, below, low, high, known, cuts,
        max(saved) OVER (PARTITION BY node, name ORDER BY low ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
    FROM {{ "best" if by_window else "scored JOIN best USING (node, name)" }}
    JOIN nodes USING (node)
    WHERE saved = most
        OR saved >= greatest(most - {{ near | literal }} * total, ln(CAST(cuts AS DOUBLE)) / ln(CAST(2 AS DOUBLE)))
)
{# A later cut wins only if it is clearly better, so one that is no better than an earlier one need not be sent. #}
SELECT node, name, saved, below, low, high, known, cuts FROM near WHERE earlier IS NULL OR saved > earlier
