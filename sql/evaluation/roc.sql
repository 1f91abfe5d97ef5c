{% extends "engine/run.sql" %}
{% from "evaluation/rows.sql" import class_of, class_text, weight_of %}
{% from "fragments/values.sql" import present_number %}

{% block prepare %}
outcomes AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {{ class_of(function, actual) }} AS actual,
        {{ present_number(score) }} AS score,
        {% if probabilities %}
        CAST({{ probabilities.sql }}[TRY_CAST({{ actual.sql }} AS {{ key_type }})] AS DOUBLE) AS own_probability,
        CASE WHEN cardinality({{ probabilities.sql }}) = 2 THEN 1 END AS whole,
        {% endif %}
        {{ weight_of(function, weight) }} AS weight
    FROM grouped
),
-- `gap` is how far the scores of a class's rows are from their probabilities of that class,
-- and `rest_gap` from those of the other class, where there are two.
class_tallies AS MATERIALIZED (
    SELECT
        group_id,
        actual,
        count(*) AS row_count,
        count(score + weight) AS n,
        coalesce(sum(weight), 0) AS weight,
        {{ "max(abs(own_probability - score))" if probabilities else "CAST(NULL AS DOUBLE)" }} AS gap,
        {{ "max(abs(whole - own_probability - score))" if probabilities else "CAST(NULL AS DOUBLE)" }} AS rest_gap
    FROM outcomes
    GROUP BY group_id, actual
),
coded_classes AS MATERIALIZED (
    SELECT
        actual,
        {{ class_text(actual, "actual", as_numbers) }} AS label,
        CAST(row_number() OVER () AS INTEGER) AS code,
        sum(weight) AS weight,
        max(gap) AS gap,
        max(rest_gap) AS rest_gap
    FROM class_tallies
    WHERE actual IS NOT NULL
    GROUP BY actual
),
classes AS (SELECT *, true AS is_actual FROM coded_classes),
group_classes AS (SELECT class_tallies.*, label FROM class_tallies LEFT JOIN coded_classes USING (actual)),
scores AS (
    SELECT group_id, code, score, outcomes.weight
    FROM outcomes JOIN coded_classes USING (actual)
    WHERE score IS NOT NULL AND outcomes.weight > 0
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
