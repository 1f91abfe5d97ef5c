{% extends "engine/numbers.sql" %}
{% from "fragments/classes.sql" import labelled %}

{% block prepare %}
{{ labelled("encoded", features.target, features.numbers, features.categories, features.has_classes) -}}
features AS (FROM encoded WHERE {{ "label IS NOT NULL" if features.has_classes else "isfinite(label)" }}),
{% endblock %}
