{% from "fragments/values.sql" import refuse, value %}

{# The column as this type, with `fill` in its gaps. #}
{% macro filled(function, column, type, fill) %}
{% set x = column.sql %}
{% if type == column.type %}
coalesce({{ value(column) }}, {{ fill }})
{%- elif type == "DOUBLE" and not column.type.endswith(("TINYINT", "SMALLINT", "INTEGER")) %}
CASE WHEN {{ x }} IS NULL THEN {{ fill }} WHEN {{ x }} BETWEEN {{ -(2 ** 53) }} AND {{ 2 ** 53 }} THEN CAST({{ x }} AS DOUBLE) ELSE {{ refuse(
    function, 'column "' ~ column.name ~ '" has a whole number too large for a DOUBLE; name it in exclude or categorical') }} END
{%- else %}
coalesce(CAST({{ x }} AS {{ type }}), {{ fill }})
{%- endif %}
{% endmacro %}

{# The inverse of `number` in fragments/values.sql. #}
{% macro from_number(column, x, type) %}
{% if type == "DOUBLE" %}{{ x }}
{%- elif type == "TIMESTAMP WITH TIME ZONE" %}to_timestamp({{ x }})
{%- elif type == "DATE" %}DATE '1970-01-01' + CAST(floor({{ x }} / 86400 + 0.5) AS INTEGER)
{%- elif column.is_temporal %}CAST(make_timestamp(CAST({{ x }} * 1e6 AS BIGINT)) AS {{ type }})
{%- else %}CAST({{ x }} AS {{ type }})
{%- endif %}
{% endmacro %}

{% macro from_text(x, type) %}{{ x if type == "VARCHAR" else "CAST(%s AS %s)" % (x, type) }}{% endmacro %}
