{# A run whose result is a row for each model. #}
{% extends "learning/training.sql" %}
{% from "models/row.sql" import model_row %}

{% block columns %}
{{ model_row(function, format, problem.features, problem.groups) -}}
{% endblock %}
