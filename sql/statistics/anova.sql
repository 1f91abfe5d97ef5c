{% extends "engine/numbers.sql" %}
{% from "fragments/values.sql" import number, refuse, value %}

{% block prepare %}
{% set response, factor = run.reads %}
{% set x = number(response) %}
responses AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ value(factor) }} AS level,
        {% if response.type == "DOUBLE" %}
        CASE WHEN abs({{ x }}) BETWEEN 1e145 AND 1.7976931348623157e308
            THEN {{ refuse("anova", 'column "' ~ response.name ~ '" has values too large to square; scale it down') }}
            ELSE {{ x }} END AS x
        {% else %}
        {{ x }} AS x
        {% endif %}
    FROM grouped
),
squares AS (
{% include "tallies/variance_between.sql" %}
),
{% endblock %}
