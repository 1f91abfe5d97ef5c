{# A run that is fed the co-moments of a few numeric columns, and whose result is what the algorithm returns. #}
{% extends "engine/numbers.sql" %}

{% block prepare %}
{{ super() -}}
comoments AS (
{% include "tallies/comoments.sql" %}
),
{% endblock %}
