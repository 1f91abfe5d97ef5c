{% macro bit_count(word) %}CAST(bit_count({{ word }}) AS INTEGER){% endmacro %}
{% macro finite(x) %}CASE WHEN isfinite({{ x }}) THEN {{ x }} END{% endmacro %}
{% macro mean(x) %}favg({{ x }}){% endmacro %}
{# A row of the `kept` columns, `name` and `x` for each cell of the columns `names` that is not NULL. One scan, and quick to plan. #}
{% macro stacked(rows, names, kept="group_id") %}
(SELECT {{ kept }}, name, x FROM {{ rows }} UNPIVOT (x FOR name IN ({{ names | join(", ") }})))
{%- endmacro %}
