{% macro bit_count(word) %}CAST(bit_count({{ word }}) AS INTEGER){% endmacro %}
