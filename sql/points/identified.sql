{# In place of points/numbered.sql, for a result of pairs: rows are numbered in the order of their ids, so that no tie
   depends on the order that they came in. `__dbmine_a_ids` and `__dbmine_b_ids` turn the numbers back into ids. #}
{% from "fragments/groups.sql" import group_key %}
{% from "fragments/values.sql" import refuse, value %}
{% macro side(name, table, id, groups, expressions) %}
{% set column = 'column "' ~ id.name ~ '" of ' ~ table.label %}
__dbmine_{{ name }} AS MATERIALIZED (
    SELECT
        {% for alias, expression in expressions.items() %}
        {{ expression }} AS {{ alias }},
        {% endfor %}
        __dbmine_id
    FROM (
        SELECT
            *,
            {{ value(id) }} AS __dbmine_id,
            row_number() OVER by_id - 1 AS __dbmine_position,
            lag({{ id.sql }}) OVER by_id = {{ id.sql }}
                {%- if groups %} AND lag({{ group_key(groups) }}) OVER by_id IS NOT DISTINCT FROM {{ group_key(groups) }}{% endif %} AS __dbmine_is_repeat
        FROM {{ table.sql }}
        WINDOW by_id AS (ORDER BY {{ id.sql }} ASC NULLS LAST{% if groups %}, {{ group_key(groups) }} ASC NULLS LAST{% endif %})
    )
    WHERE CASE
        WHEN __dbmine_id IS NULL THEN {{ refuse(function, column ~ " has a missing value, but each row needs an id") }}
        WHEN __dbmine_is_repeat THEN error({{ ("dbmine." ~ function ~ ": " ~ column ~ " has ") | literal }}
            || CAST(__dbmine_id AS VARCHAR) || ' more than once, but each row needs an id of its own')
        ELSE true
    END
),
__dbmine_{{ name }}_ids AS MATERIALIZED (SELECT list(__dbmine_id ORDER BY __dbmine_position ASC) AS ids FROM __dbmine_{{ name }}),
{% endmacro %}
WITH
{{ side("a", source, ids[0], groups[0], fed) -}}
{% if history %}
{{ side("b", history, ids[1], groups[1], past) -}}
__dbmine_points AS NOT MATERIALIZED (
    SELECT * EXCLUDE (__dbmine_id), false AS __dbmine_is_history FROM __dbmine_a
    UNION ALL
    SELECT * EXCLUDE (__dbmine_id), true FROM __dbmine_b
)
{% else %}
__dbmine_fed AS NOT MATERIALIZED (FROM __dbmine_a)
{% endif %}
FROM (
{{ query }}
)
