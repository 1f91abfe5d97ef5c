{# The numbered rows of the source, and after them those of a second source, the `history`, if there is one. #}
{% extends "transforms/numbered.sql" %}

{% block query %}
{% if history %}
, __dbmine_points AS NOT MATERIALIZED (
    SELECT *, false AS __dbmine_is_history FROM __dbmine_fed
    UNION ALL
    SELECT
        {% for expression in past.values() %}
        {{ expression }},
        {% endfor %}
        true
    FROM (SELECT *, row_number() OVER (ROWS 1 PRECEDING) - 1 AS __dbmine_position FROM {{ history.name if history.stable and history.name else history.sql }})
)
{% endif %}
{{ super() -}}
{% endblock %}
