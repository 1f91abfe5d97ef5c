{% extends "engine/numbers.sql" %}
{% from "fragments/classes.sql" import labelled %}

{% block prepare %}
{{ labelled("numbers", target, columns) -}}
{% if "ends" in run.feeds %}
ends AS (
{% include "tallies/moments.sql" %}
),
{% endif %}
{% endblock %}
