{# In place of points/numbered.sql, for a result of pairs: rows are numbered in the order of their ids, so that no tie
   depends on the order that they came in. #}
{% from "fragments/groups.sql" import group_key %}
{% from "fragments/values.sql" import refuse, value %}
{% macro side(name, table, id, groups, expressions) %}
{% set column = 'column "' ~ id.name ~ '" of ' ~ table.label %}
__dbmine_{{ name }} AS MATERIALIZED (
    SELECT
        {% for alias, expression in expressions.items() if alias != "__dbmine_id" %}
        {{ expression }} AS {{ alias }},
        {% endfor %}
        CAST({{ id.sql }} AS {{ id_type }}) AS __dbmine_id
    FROM (
        SELECT
            *,
            row_number() OVER by_id - 1 AS __dbmine_position,
            lag({{ id.sql }}) OVER by_id = {{ id.sql }}
                {%- if groups %} AND lag({{ group_key(groups) }}) OVER by_id IS NOT DISTINCT FROM {{ group_key(groups) }}{% endif %} AS __dbmine_is_repeat
        FROM {{ table.sql }}
        WINDOW by_id AS (ORDER BY {{ id.sql }} ASC NULLS LAST{% if groups %}, {{ group_key(groups) }} ASC NULLS LAST{% endif %})
    )
    WHERE CASE
        WHEN {{ value(id) }} IS NULL THEN {{ refuse(function, column ~ " has a missing value, but each row needs an id") }}
        WHEN __dbmine_is_repeat THEN error({{ ("dbmine." ~ function ~ ": " ~ column ~ " has ") | literal }}
            || CAST({{ id.sql }} AS VARCHAR) || ' more than once, but each row needs an id of its own')
        ELSE true
    END
),
{% endmacro %}
WITH
{{ side("a", source, ids[0], groups[0], fed) -}}
{% if history %}
{{ side("b", history, ids[1], groups[1], past) -}}
__dbmine_points AS NOT MATERIALIZED (
    SELECT *, false AS __dbmine_is_history FROM __dbmine_a
    UNION ALL
    SELECT *, true FROM __dbmine_b
)
{% else %}
__dbmine_fed AS NOT MATERIALIZED (FROM __dbmine_a)
{% endif %}
FROM (
{{ query }}
)
