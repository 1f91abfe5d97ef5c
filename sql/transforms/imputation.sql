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

{% macro from_text(x, type) %}{{ x if type == "VARCHAR" else "CAST(%s AS %s)" % (x, type) }}{% endmacro %}
