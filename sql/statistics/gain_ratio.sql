{% extends "engine/numbers.sql" %}
{% from "fragments/classes.sql" import labelled %}

{% block prepare %}
{{ labelled("numbers", target, numbers=features.numbers) -}}
{% if features.categories %}
{{ labelled("categories", target, categories=features.categories) -}}
class_cells AS (
{% include "tallies/class_cells.sql" %}
),
{% endif %}
{% endblock %}
