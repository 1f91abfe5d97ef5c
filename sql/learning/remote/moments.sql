{# Adds `moments`: for each of the numbers `names`, the weight of its finite values, and their weighted sum and sum of
   squares about its entry in `centers`. #}
{% extends "learning/remote/cells.sql" %}
{% from "fragments/training.sql" import shifted %}

{% block values %}
        {% for name in names %}
        {{ shifted(problem.features, name, centers[name]) }} AS away_{{ name }},
        {% endfor %}
{% endblock %}

{% block sums %}
    [
        {% for name in names %}
        {% set x, w = "away_" ~ name, "weight * " if is_weighted else "" %}
        {{ "sum(CASE WHEN %s IS NOT NULL THEN weight END)" % x if is_weighted else "CAST(count(%s) AS DOUBLE)" % x }},
        sum({{ w }}{{ x }}), sum({{ w }}{{ x }} * {{ x }}){{ "," if not loop.last }}
        {% endfor %}
    ] AS moments,
{% endblock %}
