{# A run that fits the models, and gives each group what its rows need to ask them. #}
{% extends "learning/training.sql" %}

{% block columns %}
    run_id, result.cohort
{% endblock %}
