{% from "fragments/values.sql" import value %}
{% from "transforms/hashes.sql" import hashed %}

{# A row's place from 0 when the groups' series follow one another, or else in its own group's. #}
{% macro step(groups, keys, columns, per_group) %}
row_number() OVER (
{%- if groups and per_group %}PARTITION BY {% for column in groups %}{{ value(column) }}{{ "," if not loop.last }} {% endfor %}{% endif -%}
ORDER BY {% for column in (keys if per_group else groups + keys) %}{{ value(column) }} ASC NULLS LAST, {% endfor %}
{%- if keys %}{{ hashed(columns) }} ASC, {% endif %}__dbmine_position ASC) - 1
{%- endmacro %}
