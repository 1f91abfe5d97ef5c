{% extends "engine/numbers.sql" %}
{% from "fragments/classes.sql" import labelled_numbers %}

{% block prepare %}
{{ labelled_numbers(columns, target) -}}
{% if "ends" in run.feeds %}
ends AS (
{% include "tallies/moments.sql" %}
),
{% endif %}
{% endblock %}
