{% extends "engine/run.sql" %}
{% from "statistics/cells.sql" import exact_numbers, levels, readable %}

{% block prepare %}
{{ exact_numbers(cells) -}}
{{ levels(cells, dialect) -}}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ readable("result." ~ name, cells) ~ " AS " if name in ("mode", "min_text", "max_text") else "result." }}{{ name }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
