{# A run on points whose result is a table of its own. #}
{% extends "engine/columns.sql" %}

{% block columns %}
    {% for name, expression in outputs.items() %}
    {{ expression }} AS {{ name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
