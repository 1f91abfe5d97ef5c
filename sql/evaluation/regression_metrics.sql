{% extends "engine/numbers.sql" %}
{% from "fragments/values.sql" import present_number, weight_of %}

{% block prepare %}
estimates AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ present_number(actual) }} AS actual,
        {{ present_number(predicted) }} AS predicted,
        {{ weight_of(function, weight) }} AS weight
    FROM grouped
),
error_sums AS (
{% with is_weighted = weight is not none %}{% include "tallies/errors.sql" %}{% endwith %}
),
{% endblock %}
