{% extends "engine/numbers.sql" %}
{% from "fragments/values.sql" import number, value %}

{% block prepare %}
{% set response, factor = run.reads %}
responses AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ value(factor) }} AS level,
        {{ number(response) }} AS x
    FROM grouped
),
squares AS (
{% include "tallies/variance_between.sql" %}
),
{% endblock %}
