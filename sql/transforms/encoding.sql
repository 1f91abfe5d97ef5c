{% from "fragments/values.sql" import typed, value %}

{# A value's place among the levels, from 1, or else the code `missing` or `unseen`. Without the last, an error. #}
{% macro coded(function, column, levels, type, missing, unseen) %}
{% if levels == column.levels %}
coalesce(CAST({{ column.sql if column.type == "BOOLEAN" else "enum_code(%s)" % column.sql }} AS INTEGER) + 1, {{ missing | literal }})
{%- else %}
CASE WHEN {{ value(column) }} IS NULL THEN {{ missing | literal }} ELSE coalesce(list_position([
    {%- for level in levels %}{{ typed(function, column, level, type) }}{{ ", " if not loop.last }}{% endfor -%}
], CAST({{ column.sql }} AS {{ type }})), {% if unseen is none -%}
error({{ ("dbmine." ~ function ~ ': column "' ~ column.name ~ "\" has the value '") | literal }} || {{ column.sql }} || ''', which is none of its levels')
{%- else %}{{ unseen }}{% endif %}) END
{%- endif %}
{% endmacro %}

{% macro indicator(code, wanted) %}CAST({{ code }} = {{ wanted }} AS TINYINT){% endmacro %}
