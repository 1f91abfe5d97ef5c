{# A run that is fed the cells of a confusion matrix, and the classes of all groups together. #}
{% extends "engine/run.sql" %}
{% from "evaluation/rows.sql" import class_of, class_text %}
{% from "fragments/values.sql" import refuse, weight_of %}

{% block prepare %}
outcomes AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ class_of(function, pair.actual) }} AS actual,
        {{ class_of(function, pair.predicted) }} AS predicted,
        {{ weight_of(function, weight) }} AS weight
    FROM grouped
),
cells AS MATERIALIZED (
    SELECT
        group_id,
        {{ class_text(pair.actual, "actual", pair.as_numbers) }} AS actual,
        {{ class_text(pair.predicted, "predicted", pair.as_numbers) }} AS predicted,
        row_count, weighed_count, weight
    FROM (
{% with is_weighted = weight is not none %}{% include "tallies/confusion.sql" %}{% endwith %}
    )
),
classes AS (
    SELECT label, bool_or(is_actual) AS is_actual, sum(if(is_actual, weight, 0)) AS weight
    FROM (SELECT unnest([actual, predicted]) AS label, unnest([true, false]) AS is_actual, weight FROM cells)
    WHERE label IS NOT NULL
    GROUP BY label
),
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {% if name in types %}
    CASE WHEN result.{{ name }} IS NOT NULL THEN coalesce(TRY_CAST(result.{{ name }} AS {{ types[name] }}), {{
        refuse(function, "a predicted class is no " ~ types[name] ~ "; cast actual and predicted to one type") }}) END AS {{ name }}
    {%- else %}
    result.{{ name }}
    {%- endif %}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
