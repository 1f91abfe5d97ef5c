{% from "fragments/training.sql" import is_complete, level, plain_terms %}
{# A regression's sums of products, however many terms and combinations of levels it has.

   Each row of `terms` has a weight `w` and the terms t0 = 1, t1... t<last>, of which the last is the target.
   It becomes an `entry` for each term, and then for each of `pairs` of categories, which have its `level` and `other`.
   Per group, `part` and entry come the weighted `totals` of its value, and the `sums` of that times each term `across`.
   Two different categories have no sums. Here a part is a class, and other templates put their own terms. #}
{% set last = numbers | length * degree + 1 %}
{% macro listed(of_term, of_pair) %}
unnest([{% for term in range(last + 1) %}{{ of_term.format(term) }}{{ ", " if not loop.last }}{% endfor %}{% for pair in pairs %}, {{ of_pair.format(*pair) }}{% endfor %}])
{%- endmacro %}
WITH
{% block terms %}
terms AS (
    SELECT
{{ plain_terms(problem.features, centers, degree) }}
        {% for name in categories %}raw_{{ name }}, {% endfor +%}
        group_id, CAST({{ "target" if has_classes else "NULL" }} AS VARCHAR) AS part,
        CAST(1 AS DOUBLE) AS t0, {{ "weight" if is_weighted else "CAST(1 AS DOUBLE)" }} AS w
    FROM training
    WHERE {{ is_complete(problem.features) }}
    OFFSET computed_once()
)
{% endblock %}
{% block result %}
{% set keys = ["group_id"] * (problem.groups | length > 0) + ["part"] * has_classes %}
, entries AS (
    SELECT
        *,
        unnest({{ range(last + 1 + pairs | length) | list | literal }}) AS entry,
        {{ listed("CAST(NULL AS VARCHAR)", "{0}") }} AS level,
        {{ listed("CAST(NULL AS VARCHAR)", "{1}") }} AS other,
        {% block factors %}{{ listed("w * t{}", "w") }} AS factor{% endblock +%}
    FROM (SELECT *{% for name in categories %}, {{ level(problem.features, name) }} AS {{ name }}{% endfor %} FROM terms) AS named
)
SELECT
    {{ "group_id" if problem.groups else "0 AS group_id" }}, {{ "part" if has_classes else "0 AS part" }},
    entry, level, other, count(*) AS row_count,
    {% block further %}{% endblock %}
    [{% block totals %}sum(factor){% endblock %}] AS totals,
    CASE WHEN entry <= {{ last + categories | length }} THEN [
        {% for term in across %}{% block product scoped %}sum(factor * t{{ term }}){% endblock %}{{ ", " if not loop.last }}{% endfor +%}
    ] END AS sums
FROM {% block entries %}entries{% endblock +%}
GROUP BY {{ (keys + ["entry", "level", "other"]) | join(", ") }}
{% endblock %}
