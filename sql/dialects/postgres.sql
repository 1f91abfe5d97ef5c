{# Written as DuckDB's SQL, like the templates: sqlglot translates the whole statement. #}
{% macro bit_count(word) %}bit_count(int8send({{ word }})){% endmacro %}
{% macro finite(x) %}CASE WHEN abs({{ x }}) < CAST('infinity' AS DOUBLE) THEN {{ x }} END{% endmacro %}
{% macro mean(x) %}avg({{ x }}){% endmacro %}
{% macro stacked(rows, names, kept="group_id") %}
(SELECT * FROM (
    SELECT {{ kept }}, unnest({{ names | list | literal }}) AS name, unnest([{{ names | join(", ") }}]) AS x FROM {{ rows }}
) AS cells WHERE x IS NOT NULL)
{%- endmacro %}
