{# A hash of the values of these columns. NULL and NaN hash alike, and an ENUM as its text does. #}
{% macro hashed(columns) %}
hash({% for column in columns %}
{% if column.is_float %}coalesce({{ column.sql }}, 'nan')
{%- elif column.type.startswith("ENUM(") %}CAST({{ column.sql }} AS VARCHAR)
{%- else %}{{ column.sql }}{% endif %}{{ ", " if not loop.last }}
{%- else %}0{% endfor %})
{%- endmacro %}
