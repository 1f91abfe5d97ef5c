{# A run over the CTE `training`: a problem's `target`, `weight`, numbers x1, x2... and categories c1, c2...
   A row that cannot be learned from has a NULL target. For the raw columns, see fragments/training.sql. #}
{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import fed_category, number, refuse, weight_of %}

{% block prepare %}
{% set features = problem.features %}
{% set target %}
{% if features.has_classes %}{{ fed_category(features.target) }}
{%- else %}CASE WHEN isfinite({{ number(features.target) }}) THEN {{ number(features.target) }} WHEN isinf({{ number(features.target) }}) THEN {{ refuse(
    function, 'the target "' ~ features.target.name ~ '" has an infinite value; leave those rows out') }} END
{%- endif %}
{% endset %}
training AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {% if problem.groups %}
        __dbmine_group AS cohort,
        {% endif %}
        {% if problem.weight %}
        CASE WHEN {{ weight_of(function, problem.weight) }} IS NOT NULL THEN {{ target }} END AS target,
        {{ number(problem.weight) }} AS weight
        {%- else %}
        {{ target }} AS target
        {%- endif %}
        {%- for column in features.numbers %},
        {{ number(column) }} AS x{{ loop.index }}
        {%- endfor %}
        {%- for column in features.categories %},
        {{ fed_category(column) }} AS c{{ loop.index }}
        {%- endfor %}
        {%- if problem.source.is_remote %},
        {{ features.target.sql }} AS raw_target
        {%- for column in features.categories %}, {{ column.sql }} AS raw_c{{ loop.index }}{% endfor %}
        {%- endif %}
        {%- for name, expression in problem.keys.items() %},
        {{ expression }} AS {{ name }}
        {%- endfor +%}
    FROM grouped
),
{% for name, tally in tallies.items() %}
{{ name }} AS (
{{ tally }}
),
{% endfor %}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}result.{{ name | identifier }}{{ ", " if not loop.last }}{% endfor +%}
{% endblock %}
