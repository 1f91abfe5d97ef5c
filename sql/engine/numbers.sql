{# A run that is fed numeric columns, and whose result is what the algorithm returns. #}
{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import numbers %}

{% block prepare %}
{{ numbers(run.reads) -}}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}result.{{ name | identifier }}{{ ", " if not loop.last }}{% endfor +%}
{% endblock %}
