{# For a step of Newton's method, as `derivatives` of dbmine/kernels/regression/products.py: the `loss`, and sums of
   products whose weights are the curvatures, and whose target is the residual over that. Each pair of equations is a
   `part`. The sums are stacked, or else for each combination of levels.

   `slopes` has each equation's intercept and numbers, and a table slopes_c1... the levels of each category.
   `outputs` has each equation's place among `classes`, and `costs` their weights. Counts have none of the three.
   Powers are bounded, as PostgreSQL raises where a result overflows or vanishes. #}
{% extends "learning/remote/stacked_products.sql" %}
{% from "fragments/training.sql" import is_complete, level, level_key, powers, triangle %}
{% set equations = range(slopes | length) %}
{% set kept %}group_id, t0{% for term in range(1, numbers | length + 1) %}, t{{ term }}{% endfor %}{% for name in categories %}, raw_{{ name }}{% endfor %}{% endset %}

{# The odds of all classes, or of all but one equation's. #}
{% macro odds(without=none) %}(odds_reference{% for k in equations if k != without %} + odds{{ k }}{% endfor %}){% endmacro %}
{% macro curvature(k, other) %}
{% if k == other %}weight * (odds{{ k }} * {{ odds(k) }} / ({{ odds() }} * {{ odds() }}))
{%- else %}CASE WHEN odds{{ k }} * odds{{ other }} > 1e-150 THEN -weight * (odds{{ k }} * odds{{ other }} / ({{ odds() }} * {{ odds() }})) ELSE 0 END{% endif %}
{% endmacro %}
{% macro response(k, other) %}
{% if k == other %}{{ odds() }} / CASE WHEN outcome = {{ outputs[k] }} THEN odds{{ k }} ELSE -{{ odds(k) }} END{% else %}0{% endif %}
{% endmacro %}
{% macro of_parts(value) %}
{% if equations | length == 1 %}{{ value(0, 0) }}{% else %}
unnest([{% for k in equations %}{% for other in range(k + 1) %}{{ ", " if k }}{{ value(k, other) }}{% endfor %}{% endfor %}])
{%- endif %}
{% endmacro %}
{% macro part(k, other) %}{{ k * (k + 1) // 2 + other }}{% endmacro %}

{% block terms %}
predicted AS (
    SELECT
{{ powers(problem.features, centers, 1) }}
        {% for own in slopes %}
        {% set k = loop.index0 %}
        {{ own[0] | literal }}
        {%- for name in numbers %} + {{ own[loop.index] | literal }} * ({{ name }} - {{ centers[name] | literal }}){% endfor %}
        {%- for name in categories %} + slopes_{{ name }}.slope{{ k }}{% endfor %} AS sum{{ k }},
        {% endfor %}
        {% for name in categories %}raw_{{ name }}, {% endfor +%}
        {% if has_classes %}
        CASE CAST(target AS VARCHAR){% for label in classes %} WHEN {{ label | literal }} THEN {{ loop.index0 }}{% endfor %} END AS outcome,
        {% else %}
        target,
        {% endif %}
        group_id, CAST(1 AS DOUBLE) AS t0, {{ "weight" if is_weighted else "CAST(1 AS DOUBLE) AS weight" }}
    FROM training
    {% for name in categories %}
    LEFT JOIN slopes_{{ name }} ON CAST({{ name }} AS VARCHAR) = slopes_{{ name }}.level
    {% endfor %}
    WHERE {{ is_complete(problem.features) }}
    OFFSET computed_once()
),
{% if has_classes %}
{% set top %}greatest(0{% for k in equations %}, sum{{ k }}{% endfor %}){% endset %}
linked AS (
    SELECT
        {{ kept }}, outcome,
        weight{{ " * list_extract(%s, outcome + 1)" % costs | literal if costs }} AS weight,
        {% for k in equations %}
        exp(greatest(sum{{ k }} - {{ top }}, -300)) AS odds{{ k }},
        {% endfor %}
        exp(greatest(-{{ top }}, -300)) AS odds_reference,
        {{ top }} - CASE outcome{% for k in equations %} WHEN {{ outputs[k] }} THEN sum{{ k }}{% endfor %} ELSE 0 END AS shortfall
    FROM predicted
    OFFSET computed_once()
),
terms AS (
    SELECT
        {{ kept }}, weight * (shortfall + ln{{ odds() }}) AS loss,
        {{ of_parts(part) }} AS part, {{ of_parts(curvature) }} AS w, {{ of_parts(response) }} AS t{{ last }}
    FROM linked
    OFFSET computed_once()
)
{% else %}
terms AS (
    SELECT {{ kept }}, weight * (mean - target * least(sum0, 200)) AS loss, weight * mean AS w, (target - mean) / mean AS t{{ last }}
    FROM (SELECT *, exp(least(greatest(sum0, -300), 200)) AS mean FROM predicted OFFSET computed_once()) AS linked
    OFFSET computed_once()
)
{% endif %}
{% endblock %}

{% block further %}
    sum(loss) AS loss,
{% endblock %}

{% block result %}
{% if is_stacked %}
{{ super() }}
{% else %}
{% set keys %}{{ "part" if equations | length > 1 }}{% for name in categories %}{{ ", " if equations | length > 1 or not loop.first }}{{ level_key(problem.features, name) }}{% endfor %}{% endset %}
SELECT
    {{ "part" if equations | length > 1 else "0 AS part" }},
    {% for name in categories %}
    {{ level(problem.features, name) }} AS {{ name }},
    {% endfor %}
    sum(loss) AS loss,
{{ triangle(last, "w") }} AS products
FROM terms
{{ "GROUP BY " ~ keys if keys }}
{% endif %}
{% endblock %}
