{# A column's value with NaN as NULL. `NOT isnan(x)` would be optimised away on some Parquet files. #}
{% macro value(column, expression=None) %}
{% set x = expression or column.sql %}
{% if column.is_float %}CASE WHEN isfinite({{ x }}) OR isinf({{ x }}) THEN {{ x }} END{% else %}{{ x }}{% endif %}
{% endmacro %}

{# A numeric column as a DOUBLE, which may be NaN. Dates and timestamps count seconds since 1970. #}
{% macro number(column, expression=None) %}
{% set x = expression or column.sql %}
{% if column.is_temporal %}epoch({{ x }}){% elif column.type == "DOUBLE" %}{{ x }}{% else %}CAST({{ x }} AS DOUBLE){% endif %}
{% endmacro %}

{# The same with NaN as NULL. #}
{% macro present_number(column) %}{{ number(column, value(column)) }}{% endmacro %}

{# The CTE `name`, with `group_id` and these columns of `grouped` as the DOUBLEs x1, x2... #}
{% macro numbers(columns, name="numbers") %}
{{ name }} AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for column in columns %},
        {{ number(column) }} AS x{{ loop.index }}
        {%- endfor +%}
    FROM grouped
),
{% endmacro %}

{# The same as the texts c1, c2... Adding 0 spells -0.0 as 0.0, which it equals. #}
{% macro categories(columns, name="categories") %}
{{ name }} AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for column in columns %},
        CAST({{ value(column) }}{{ " + 0" if column.is_float }} AS VARCHAR) AS c{{ loop.index }}
        {%- endfor +%}
    FROM grouped
),
{% endmacro %}

{# Raises dbmine's own error from SQL. #}
{% macro refuse(function, message) %}error({{ ("dbmine." ~ function ~ ": " ~ message) | literal }}){% endmacro %}

{# The text of an argument as a value of the column, which has this type. #}
{% macro typed(function, column, text, type) %}
{% if type == "VARCHAR" %}{{ text | literal }}{% else %}
coalesce(TRY_CAST({{ text | literal }} AS {{ type }}), {{ refuse(
    function, "'" ~ text ~ "' is no value for column \"" ~ column.name ~ '", which is ' ~ column.type) }})
{%- endif %}
{% endmacro %}
