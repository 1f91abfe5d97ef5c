{% extends "engine/run.sql" %}
{% from "evaluation/rows.sql" import class_of, class_text %}
{% from "fragments/values.sql" import present_number, weight_of %}

{% block prepare %}
{% set label = class_text(actual, "actual", as_numbers) %}
outcomes AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ class_of(function, actual) }} AS actual,
        {{ present_number(score) }} AS score,
        {% if probabilities and run.source.is_remote %}
        {# Keys are compared as text, since a cast from text could fail. #}
        {% set is_cast = key_type != actual.type and key_type != "VARCHAR" and (as_numbers or actual.type == "BOOLEAN") %}
        map_share({{ probabilities.sql }}, {{ "CAST(CAST(%s AS %s) AS %s)" % (actual.sql, "INTEGER" if "BOOLEAN" in (key_type, actual.type) else key_type, key_type) if is_cast else actual.sql }}) AS own_probability,
        CASE WHEN map_size({{ probabilities.sql }}) = 2 THEN 1 END AS whole,
        {% elif probabilities %}
        CAST({{ probabilities.sql }}[TRY_CAST({{ actual.sql }} AS {{ key_type }})] AS DOUBLE) AS own_probability,
        CASE WHEN cardinality({{ probabilities.sql }}) = 2 THEN 1 END AS whole,
        {% endif %}
        {{ weight_of(function, weight) }} AS weight
    FROM grouped
),
-- `gap` is how far the scores of a class's rows are from their probabilities of that class,
-- and `rest_gap` from those of the other class, where there are two.
group_classes AS MATERIALIZED (
    SELECT
        group_id,
        {{ label }} AS label,
        count(*) AS row_count,
        count(score + weight) AS n,
        coalesce(sum(weight), 0) AS weight,
        {{ "max(abs(own_probability - score))" if probabilities else "CAST(NULL AS DOUBLE)" }} AS gap,
        {{ "max(abs(whole - own_probability - score))" if probabilities else "CAST(NULL AS DOUBLE)" }} AS rest_gap
    FROM outcomes
    GROUP BY group_id, actual
),
classes AS (
    SELECT label, true AS is_actual, sum(weight) AS weight, max(gap) AS gap, max(rest_gap) AS rest_gap
    FROM group_classes
    WHERE label IS NOT NULL
    GROUP BY label
),
scores AS (
    SELECT group_id, {{ "actual" if is_fed_as_is else label }} AS actual, score, weight
    FROM outcomes
    WHERE outcomes.actual IS NOT NULL AND score IS NOT NULL AND weight IS NOT NULL
),
{% endblock %}

{% block columns %}
    {% for name, type in run.shape.columns.items() if type == "DOUBLE[]" %}
    unnest(result.{{ name }}) AS {{ name }},
    {% endfor %}
    result.auc,
    CAST(result.positive AS {{ actual.type }}) AS positive,
    result.n,
    result.n_skipped
{% endblock %}
