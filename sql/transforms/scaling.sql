{% from "fragments/values.sql" import number, present_number, refuse, refuse_column %}
{% set TOO_LARGE = "has values too large for a norm; scale it down" %}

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

{# What to divide the row by. The lambdas name a value, so that it is worked out once. #}
{% macro norm(function, columns, method, limits) %}
{% set least = limits.LEAST_SQUARE ** 0.5 if method == "l2" else 0 %}
{% set largest = "list_max(__dbmine_sizes)" %}
{% set position = "list_position(__dbmine_sizes, %s)" % largest %}
{% set row %}{% for column in columns %}{{ number(column) }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
coalesce(
    list_filter([{{ raw_norm(function, columns, method) }}], lambda __dbmine_n: __dbmine_n > {{ least }} AND isfinite(__dbmine_n))[1],
    CASE WHEN least({{ row }}) = 0 AND greatest({{ row }}) = 0 THEN 1 END,
    list_transform(
        [list_transform([{{ row }}], lambda __dbmine_x: CASE WHEN isfinite(__dbmine_x) THEN abs(__dbmine_x) END)],
        lambda __dbmine_sizes: CASE
            WHEN {{ largest }} > 1 THEN {{ refuse_column(function, columns, position, TOO_LARGE) }}
            WHEN {{ largest }} > 0 THEN {{ refuse_column(function, columns, position, limits.TOO_SMALL) }}
            ELSE 1 END)[1])
{%- endmacro %}

{# The same for a warehouse, which has no lambdas, and where arithmetic that leaves the range of a DOUBLE may raise. #}
{% macro plain_norm(function, columns, method, limits) %}
{% set least = (limits.LEAST_SQUARE ** 0.5 if method == "l2" else 0.0) | literal %}
{% set most = (1.79e308 / columns | length) ** (0.5 if method == "l2" else 1) %}
coalesce(nullif(greatest({{ raw_norm(function, columns, method, most) }}, {{ least }}), {{ least }}), CASE
{% for column in columns %}
    WHEN abs({{ present_number(column) }}) > 0 THEN {{ refuse(function, 'column "%s" %s' % (column.name, limits.TOO_SMALL)) }}
{% endfor %}
    ELSE 1 END)
{%- endmacro %}

{# With `most`, a larger magnitude is refused, and a square that would vanish is not worked out. #}
{% macro raw_norm(function, columns, method, most=none) %}
{# In batches, as DuckDB limits the depth of an expression. #}
{{ "sqrt" if method == "l2" }}(
{%- for batch in columns | batch(40) %}{{ " + " if not loop.first }}(
    {%- for column in batch %}{{ " + " if not loop.first }}
        {%- set x = number(column) %}
CASE
        {%- if most and column.is_float %} WHEN abs({{ x }}) > {{ most | literal }} AND isfinite({{ x }}) THEN {{ refuse(function, 'column "%s" %s' % (column.name, TOO_LARGE)) }}
        {%- if method == "l2" %} WHEN abs({{ x }}) < 1e-161 THEN 0{% endif %}
        {%- endif %} WHEN isfinite({{ x }}) THEN {{ x ~ " * " ~ x if method == "l2" else "abs(" ~ x ~ ")" }}
        {%- if column.is_float or column.is_temporal %} WHEN isinf({{ x }}) THEN {{ refuse(function, 'column "' ~ column.name ~ '" has an infinite value, so its row has no norm') }}{% endif %} ELSE 0 END
    {%- endfor %})
{%- endfor %})
{%- endmacro %}

{% macro by_norm(column) %}{{ present_number(column) }} / __dbmine_norm{% endmacro %}
