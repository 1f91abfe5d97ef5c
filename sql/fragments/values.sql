{# A column's value with NaN as NULL. `NOT isnan(x)` would be optimised away on some Parquet files. #}
{% macro value(column, expression=None) %}
{% set x = expression or column.sql %}
{% if column.is_float %}CASE WHEN isfinite({{ x }}) OR isinf({{ x }}) THEN {{ x }} END{% else %}{{ x }}{% endif %}
{% endmacro %}
