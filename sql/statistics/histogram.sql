{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import from_number, instant_type, numbers %}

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
    {{ from_number("result." ~ name, instant_type(run.reads[0])) }} AS {{ name }},
    {% else %}
    result.{{ name }}{{ "," if not loop.last }}
    {% endif %}
    {% endfor %}
{% endblock %}
