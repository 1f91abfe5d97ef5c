{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import numbers %}

{% block prepare %}
{{ numbers(run.reads) -}}
{% if method == "width" %}
slices AS (
{% include "tallies/slices.sql" %}
),
{% endif %}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {% if run.reads[0].is_temporal and name in ("lower", "upper", "mean") %}
    make_timestamp{{ "tz" if "TIME ZONE" in run.reads[0].type }}(CAST(result.{{ name }} * 1e6 AS BIGINT)) AS {{ name }},
    {% else %}
    result.{{ name }}{{ "," if not loop.last }}
    {% endif %}
    {% endfor %}
{% endblock %}
