{% from "fragments/values.sql" import from_number, refuse, value %}

{# The column as this type, with `fill` in its gaps. `excluded` names the columns that the call leaves out already. #}
{% macro filled(function, column, type, fill, excluded) %}
{% set x = column.sql %}
{% if type == column.type %}
coalesce({{ value(column) }}, {{ fill }})
{%- elif type == "DOUBLE" and not column.type.endswith(("TINYINT", "SMALLINT", "INTEGER")) %}
CASE WHEN {{ x }} IS NULL THEN {{ fill }} WHEN {{ x }} BETWEEN {{ -(2 ** 53) }} AND {{ 2 ** 53 }} THEN CAST({{ x }} AS DOUBLE) ELSE {{ refuse(
    function, 'column "' ~ column.name ~ '" has a whole number too large for the DOUBLE that a fraction needs; to keep it as it is, use exclude := '
    ~ (excluded + [column.name]) | literal) }} END
{%- else %}
coalesce(CAST({{ x }} AS {{ type }}), {{ fill }})
{%- endif %}
{% endmacro %}

{# The same for a warehouse's column of a type that DuckDB lacks, from the `original` and the text of its fill. #}
{% macro filled_as_it_was(column, original, own_type, text) %}
CASE WHEN {{ value(column) }} IS NULL THEN CAST({{ text }} AS {{ own_type }}) ELSE {{ original }} END
{%- endmacro %}

{# The mean or median `x`, a DOUBLE, as this type. #}
{% macro from_center(function, column, type, x) %}
{% if type == "DOUBLE" %}{{ x }}{% else %}
{% set whole = column.digits - column.places if column.digits else 0 %}
coalesce(TRY({{ from_number(x, type) }}), CASE
{#- A DOUBLE rounds the greatest values of a long DECIMAL to just beyond their type. #}
{%- if column.digits and column.digits > 15 and column.places %} WHEN abs({{ x }}) <= 1.000000000000001e{{ whole }}
    THEN CAST(if({{ x }} < 0, '-', '') || '{{ "9" * whole }}.{{ "9" * column.places }}' AS {{ type }})
{%- endif %} {{ _does_not_fit(function, column, x) }} END)
{%- endif %}
{% endmacro %}

{# The mode `x`, a text, in the column's type. Only that of another type of integer may not fit. #}
{% macro from_mode(function, column, x) %}
{% if column.type == "VARCHAR" %}{{ x }}
{%- elif column.is_integer %}coalesce(TRY_CAST({{ x }} AS {{ column.type }}), CASE {{ _does_not_fit(function, column, x) }} END)
{%- else %}CAST({{ x }} AS {{ column.type }})
{%- endif %}
{% endmacro %}

{% macro _does_not_fit(function, column, x) %}
WHEN {{ x }} IS NOT NULL THEN {{ refuse(
    function, 'column "' ~ column.name ~ '" is ' ~ column.type ~ ", which cannot hold the value fitted for its gaps; cast it to a wider type") }}
{%- endmacro %}
