{# The sums of stacked_products.sql with twice the digits, each as three doubles that are to be added.

   A value is the sum of `t` and a far smaller `low`, and the error of a product is found by Dekker's method.
   `scales` has a power of two for the weights and for each term, such that no sum of magnitudes exceeds 1.
   Adding and subtracting 4, and then `finer`, cuts a product into parts on two grids, on which sums are exact. #}
{% extends "learning/remote/stacked_products.sql" %}
{% from "fragments/training.sql" import is_complete %}

{% macro upper(x) %}({{ x }} * 134217729e0 - ({{ x }} * 134217729e0 - {{ x }})){% endmacro %}
{% macro error_of(a, b, a1=none, b1=none) %}
{% set a1, b1 = a1 or upper(a), b1 or upper(b) %}
({{ a1 }} * {{ b1 }} - {{ a }} * {{ b }} + {{ a1 }} * ({{ b }} - {{ b1 }}) + ({{ a }} - {{ a1 }}) * {{ b1 }} + ({{ a }} - {{ a1 }}) * ({{ b }} - {{ b1 }}))
{%- endmacro %}
{# What is too small to matter becomes 0, or PostgreSQL would raise when a product vanishes. #}
{% macro scaled(x, scale) %}({{ x }}) * {{ scale | literal }} + 1e-60 - 1e-60{% endmacro %}
{% macro summed(x, low) %}
{% set coarse = "(%s + 4e0 - 4e0)" % x %}
{% set fine = "(%s - %s + %s - %s)" % (x, coarse, finer | literal, finer | literal) %}
sum{{ coarse }}, sum{{ fine }}, sum({{ x }} - {{ coarse }} - {{ fine }} + ({{ low }}))
{%- endmacro %}

{% block terms %}
powers_1 AS (
    SELECT
        {% for name in numbers + ["target"] %}
        {% set term, center = loop.index0 * degree + 1, centers[name] | literal %}
        {% set away = "(%s - %s)" % (name, center) %}
        {{ scaled(away, scales[term]) }} AS t{{ term }},
        {{ scaled("({0} - ({1} - ({1} - {0}))) - ({2} + ({1} - {0}))".format(name, away, center), scales[term]) }} AS low{{ term }},
        {% endfor %}
        {% for name in categories %}raw_{{ name }}, {% endfor +%}
        group_id, CAST(1 AS DOUBLE) AS t0, CAST(0 AS DOUBLE) AS low0,
        {{ scaled("weight" if is_weighted else "1", scales[0]) }} AS w
    FROM training
    WHERE {{ is_complete(problem.features) }}
    OFFSET computed_once()
),
{% for power in range(2, degree + 1) %}
powers_{{ power }} AS (
    SELECT
        *
        {%- for first in range(1, last, degree) %},
        {% set term = first + power - 1 %}
        {% set a, b, scale = "t%d" % (term - 1), "t%d" % first, scales[term] / scales[term - 1] / scales[first] %}
        {{ scaled(a ~ " * " ~ b, scale) }} AS t{{ term }},
        {{ scaled("%s + %s * low%d + low%d * %s" % (error_of(a, b), a, first, term - 1, b), scale) }} AS low{{ term }}
        {%- endfor +%}
    FROM powers_{{ power - 1 }}
    OFFSET computed_once()
),
{% endfor %}
terms AS (SELECT *{% for term in across %}, {{ upper("t%d" % term) }} AS upper{{ term }}{% endfor %} FROM powers_{{ degree }} OFFSET computed_once())
{% endblock %}

{% block factors %}{{ listed("t{}", "t0") }} AS own, {{ listed("low{}", "low0") }} AS own_low{% endblock %}

{% block entries %}
(
    SELECT *, w * own AS factor, {{ upper("(w * own)") }} AS factor_upper, {{ error_of("w", "own") }} + w * own_low AS factor_low
    FROM entries
    OFFSET computed_once()
) AS weighted
{% endblock %}

{% block totals %}{{ summed("factor", "factor_low") }}{% endblock %}

{% block product %}
{{ summed("factor * t%d" % term, "%s + factor * low%d + factor_low * t%d" % (error_of("factor", "t%d" % term, "factor_upper", "upper%d" % term), term, term)) }}
{% endblock %}
