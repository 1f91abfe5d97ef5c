{# A run on points whose result is a model for each group. #}
{% extends "engine/columns.sql" %}
{% from "models/row.sql" import model_row %}

{% block columns %}
{{ model_row(function, format, features, run.groups) -}}
{% endblock %}
