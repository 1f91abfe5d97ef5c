{% from "fragments/values.sql" import finite, number %}
{# A numeric column as a finite DOUBLE. Times count milliseconds, as in a browser. #}
{% macro measured(column) %}{{ finite(number(column)) }}{{ " * 1000" if column.is_temporal }}{% endmacro %}

{# The CTE `picked`, with `columns` as x0, x1... and a `level` as text. #}
{% from "fragments/values.sql" import category %}
{% macro picked(rows, columns, level=None) %}
picked AS (
    SELECT
        {% for column in columns %}
        {{ measured(column) }} AS x{{ loop.index0 }},
        {% endfor %}
        {{ category(level) if level else "NULL" }} AS level
    FROM {{ rows }}
)
{%- endmacro %}
