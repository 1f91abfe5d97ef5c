{% from "fragments/values.sql" import number, present_number, refuse %}

{% macro scaled(column, center, scale, lower, upper) %}
({{ present_number(column) }} - {{ center }}) / {{ scale }}
{%- if (lower, upper) != (0, 1) %} * {{ (upper - lower) | literal }} + {{ lower | literal }}{% endif %}
{% endmacro %}

{% macro logged(function, column, shift) %}
{% set x = present_number(column) %}
{% set remedy = "" if shift else "; method := 'log1p' takes zeros too" %}
CASE WHEN {{ x }} <= {{ -shift }} THEN {{ refuse(function, 'column "' ~ column.name ~ '" has a value of ' ~ -shift ~ " or less, which has no logarithm" ~ remedy) }}
{%- if shift %} WHEN abs({{ x }}) < 1e-5 THEN {{ x }} * (1 - {{ x }} * (0.5e0 - {{ x }} / 3)) ELSE ln(1 + {{ x }}){% else %} ELSE ln({{ x }}){% endif %} END
{%- endmacro %}

{% macro norm(function, columns, method) %}
{# In batches, as DuckDB limits the depth of an expression. #}
{{ "sqrt" if method == "l2" }}(
{%- for batch in columns | batch(40) %}{{ " + " if not loop.first }}(
    {%- for column in batch %}{{ " + " if not loop.first }}
        {%- set x = number(column) %}
CASE WHEN isfinite({{ x }}) THEN {{ x ~ " * " ~ x if method == "l2" else "abs(" ~ x ~ ")" }}
        {%- if column.is_float or column.is_temporal %} WHEN isinf({{ x }}) THEN {{ refuse(function, 'column "' ~ column.name ~ '" has an infinite value, so its row has no norm') }}{% endif %} ELSE 0 END
    {%- endfor %})
{%- endfor %})
{%- endmacro %}

{% macro by_norm(column) %}{{ present_number(column) }} / CASE WHEN __dbmine_norm = 0 THEN 1 ELSE __dbmine_norm END{% endmacro %}
