{# A hash of the values of these columns. NULL and NaN hash alike, and an ENUM as its text does.
   So do the types whose own hash mixes up everyday values, as HUGEINT's does 0 and -1. #}
{% from "fragments/values.sql" import value %}
{% macro hashed(columns) %}
hash({% for column in columns %}
{% if column.is_float %}coalesce({{ column.sql }}, 'nan')
{%- elif not column.hashes_well %}CAST({{ column.sql }} AS VARCHAR)
{%- else %}{{ value(column) }}{% endif %}{{ ", " if not loop.last }}
{%- else %}0{% endfor %})
{%- endmacro %}
