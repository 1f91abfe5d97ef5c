{% extends "engine/numbers.sql" %}
{% from "fragments/values.sql" import categories, numbers %}

{% block prepare %}
{% if nominal %}
{{ categories(nominal) -}}
level_counts AS (
    SELECT group_id, name, CAST(sum(frequency) AS BIGINT) AS count, count(*) AS distinct_count
    FROM (
{% include "tallies/levels.sql" %}
    )
    GROUP BY group_id, name
),
{% endif %}
{% if numeric %}
{{ numbers(numeric) -}}
{% endif %}
{% endblock %}
