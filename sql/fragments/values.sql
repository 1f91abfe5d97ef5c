{# A column's value with NaN as NULL, and text as `exact`. `NOT isnan(x)` would be optimised away on some Parquet files. #}
{% macro value(column, expression=None) %}
{% set x = expression or column.sql %}
{% if column.is_float %}CASE WHEN isfinite({{ x }}) OR isinf({{ x }}) THEN {{ x }} END
{%- elif column.type == "VARCHAR" %}{{ exact(x) }}{% else %}{{ x }}{% endif %}
{% endmacro %}

{# A DOUBLE with NaN and the infinities as NULL. #}
{% macro finite(x) %}CASE WHEN isfinite({{ x }}) THEN {{ x }} END{% endmacro %}

{# A row of the `kept` columns, `name` and `x` for each cell of the columns `names` that is not NULL. One scan, and quick to plan. #}
{% macro stacked(rows, names, kept="group_id") %}
(SELECT {{ kept }}, name, x FROM {{ rows }} UNPIVOT (x FOR name IN ({{ names | join(", ") }})))
{%- endmacro %}

{# A date or timestamp as seconds since 1970. `epoch` gives NULL for the infinite ones. #}
{% macro seconds(x) %}
coalesce(epoch({{ x }}), CASE WHEN {{ x }} > '1970-01-01' THEN CAST('inf' AS DOUBLE) WHEN {{ x }} IS NOT NULL THEN CAST('-inf' AS DOUBLE) END)
{%- endmacro %}

{# A numeric column as a DOUBLE, which may be NaN. #}
{% macro number(column, expression=None) %}
{% set x = expression or column.sql %}
{% if column.is_temporal %}{{ seconds(x) }}
{%- elif column.type == "DOUBLE" %}{{ x }}{% else %}CAST({{ x }} AS DOUBLE){% endif %}
{% endmacro %}

{# Its inverse, for a finite DOUBLE. #}
{% macro from_number(x, type) %}
{% if type == "DOUBLE" %}{{ x }}
{%- elif type == "TIMESTAMP WITH TIME ZONE" %}to_timestamp({{ x }})
{%- elif type == "DATE" %}DATE '1970-01-01' + CAST(floor({{ x }} / 86400 + 0.5) AS INTEGER)
{%- elif type.startswith("TIMESTAMP") %}CAST(make_timestamp(CAST({{ x }} * 1e6 AS BIGINT)) AS {{ type }})
{%- else %}CAST({{ x }} AS {{ type }})
{%- endif %}
{% endmacro %}

{# The type that holds whatever lies between two values of a temporal column. #}
{% macro instant_type(column) %}{{ column.type if "TIME ZONE" in column.type else "TIMESTAMP" }}{% endmacro %}

{# `number` with NaN as NULL. #}
{% macro present_number(column) %}{{ number(column, value(column)) }}{% endmacro %}

{# A column as a category's text. Adding 0 spells -0.0 as 0.0, which it equals.
   The inner cast tells a warehouse that this is a type which it spells in another way. #}
{% macro category(column, expression=None) %}
{% set x = value(column, expression) ~ (" + 0" if column.is_float else "") %}
CAST({{ "CAST(%s AS %s)" % (x, column.type) if column.is_float or column.type.endswith("ZONE") else x }} AS VARCHAR)
{%- endmacro %}

{# The same, but for the types that are quicker as they are, and whose text Arrow spells alike. #}
{% macro fed_category(column, expression=None) %}
{% if column.type == "BOOLEAN" or (column.is_integer and column.hashes_well and column.type != "BIGNUM") %}{{ expression or column.sql }}
{%- else %}{{ exact(category(column, expression)) }}{% endif %}
{% endmacro %}

{# Text that SQL compares as Python does, whatever the collation of its column or session. #}
{% macro exact(text) %}{{ text }} COLLATE "binary"{% endmacro %}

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

{# The same as the texts c1, c2... #}
{% macro categories(columns, name="categories") %}
{{ name }} AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for column in columns %},
        {{ category(column) }} AS c{{ loop.index }}
        {%- endfor +%}
    FROM grouped
),
{% endmacro %}

{# A select list of these expressions, by their names. #}
{% macro named(outputs) %}
{% for name, expression in outputs.items() %}{{ expression }} AS {{ name | identifier }}{{ ", " if not loop.last }}{% endfor %}
{% endmacro %}

{# Raises dbmine's own error from SQL. #}
{% macro refuse(function, message) %}error({{ ("dbmine." ~ function ~ ": " ~ message) | literal }}){% endmacro %}

{# A row's weight as a DOUBLE, which is NULL if it is missing or 0. #}
{% macro weight_of(function, column) %}
{% if column %}
CASE WHEN {{ number(column) }} > 0 AND isfinite({{ number(column) }}) THEN {{ number(column) }} WHEN {{ value(column) }} <> 0 THEN {{
    refuse(function, 'column "' ~ column.name ~ '" has a negative or infinite value, but weights are finite and at least 0') }} END
{%- else %}CAST(1 AS DOUBLE){% endif %}
{% endmacro %}

{# Raises dbmine's own error about one of `columns`, whose position from 1 is known only to SQL. #}
{% macro refuse_column(function, columns, position, complaint) %}
error({{ ("dbmine." ~ function ~ ': column "') | literal }} || list_extract({{ columns | map(attribute="name") | list | literal }}, {{ position }}) || {{ ('" ' ~ complaint) | literal }})
{%- endmacro %}

{# The text of an argument as a value of the column, which has this type. #}
{% macro typed(function, column, text, type) %}
{% if type == "VARCHAR" %}{{ text | literal }}{% else %}
coalesce(TRY_CAST({{ text | literal }} AS {{ type }}), {{ refuse(
    function, "'" ~ text ~ "' is no value for column \"" ~ column.name ~ '", which is ' ~ column.type) }})
{%- endif %}
{% endmacro %}

{# A row's place from 0 in the order of `columns`, and then of its `position`. #}
{% macro rank(columns, position) %}
row_number() OVER (ORDER BY {% for column in columns %}{{ value(column) }} ASC NULLS LAST, {% endfor %}{{ position }} ASC) - 1
{%- endmacro %}

{# The place from 0 of a column's value among these texts, or NULL. A cast would take '1.5' for the integer 2. #}
{% macro place_among(column, texts) %}
{% set type = "VARCHAR" if column.is_integer else column.type %}
{% set value = "CAST(%s AS %s)" % (column.sql, type) %}
{% set listed = "TRY_CAST(%s AS %s[])" % (texts | literal, type) %}
CASE WHEN {{ value }} IN (SELECT unnest({{ listed }})) THEN list_position({{ listed }}, {{ value }}) - 1 END
{%- endmacro %}
