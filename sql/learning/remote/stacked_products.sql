{% from "fragments/training.sql" import is_complete, level, plain_terms %}
{# A regression's sums of products, however many terms and combinations of levels it has.

   Each row of `terms` has a weight `w` and the terms t0 = 1, t1... t<last>, of which the last is the target.
   It becomes an `entry` for each term, for each of its levels, and for each of `pairs` of them. Tables codes_c1... number
   the levels on from the terms and below `width`, and a pair is first * width + second: by one key, PostgreSQL groups in
   parallel. Per group, `part` and entry come the weighted `totals` of its value, and but for a pair, the `sums` of that
   times each term `across`. Here a part is a class, and other templates put their own terms. #}
{% set last = numbers | length * degree + 1 %}
{% macro listed(of_term, of_level, of_pair=none) %}
unnest([{% for term in range(last + 1) %}{{ of_term.format(term) }}{{ ", " if not loop.last }}{% endfor %}{% for name in categories %}, {{ of_level.format(name) }}{% endfor %}{% for pair in pairs %}, {{ (of_pair or of_level).format(*pair) }}{% endfor %}])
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
        {{ listed("CAST({} AS BIGINT)", "code_{}", "code_{} * %d + code_{}" % width) }} AS entry,
        {% block factors %}{{ listed("w * t{}", "w") }} AS factor{% endblock +%}
    FROM terms
    {% for name in categories %}
    LEFT JOIN codes_{{ name }} ON {{ level(problem.features, name) }} = level_{{ name }}
    {% endfor %}
)
SELECT
    {{ "group_id" if problem.groups else "0 AS group_id" }}, {{ "part" if has_classes else "0 AS part" }},
    entry, count(*) AS row_count,
    {% block further %}{% endblock %}
    [{% block totals %}sum(factor){% endblock %}] AS totals,
    CASE WHEN entry < {{ width }} THEN [
        {% for term in across %}{% block product scoped %}sum(factor * t{{ term }}){% endblock %}{{ ", " if not loop.last }}{% endfor +%}
    ] END AS sums
FROM {% block entries %}entries{% endblock +%}
GROUP BY {{ (keys + ["entry"]) | join(", ") }}
{% endblock %}
