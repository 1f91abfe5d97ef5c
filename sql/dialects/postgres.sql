{# Written as DuckDB's SQL, like the templates: sqlglot translates the whole statement. #}
{% macro bit_count(word) %}bit_count(int8send({{ word }})){% endmacro %}
