{% from "fragments/training.sql" import level, level_key %}
{# Per group and class of `training`, and combination of the categories `crossed`: its rows, their weight, and the range
   of each of `counters`. Rows without a target are counted apart. There are at most `limit` rows, if that is given.
   A learner's template extends this, to take its own `sums` of its `values` in the same scan. #}
{% set keys = (["target"] if has_classes else []) + crossed %}
SELECT
    {{ "group_id" if problem.groups else "0 AS group_id" }}, is_usable,
    {% if not has_classes %}
    CAST(NULL AS VARCHAR) AS label,
    {% endif %}
    {% for name in keys %}
    {{ level(problem.features, name) }} AS {{ "label" if name == "target" else name }},
    {% endfor %}
    {% for name in counters %}
    min({{ name }}) AS least_{{ name }}, max({{ name }}) AS greatest_{{ name }},
    {% endfor %}
    {% block sums %}{% endblock %}
    count(*) AS row_count,
    CAST({{ "sum(weight)" if is_weighted else "count(*)" }} AS DOUBLE) AS weight
FROM (
    SELECT
        {% block values %}{% endblock %}
        {% for name in keys %}raw_{{ name }}, {% endfor %}{% for name in counters %}{{ name }}, {% endfor +%}
        {{ "group_id, " if problem.groups }}{{ "weight, " if is_weighted }}target IS NOT NULL AS is_usable
    FROM training
    OFFSET computed_once()
) AS fenced
GROUP BY {{ "group_id, " if problem.groups }}is_usable{% for name in keys %}, {{ level_key(problem.features, name) }}{% endfor %}{% block keys %}{% endblock +%}
{{ "LIMIT %d" % limit if limit }}
