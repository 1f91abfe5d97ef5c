{# The SQL side of `Cells`. #}
{% from "fragments/values.sql" import category, number, value %}

{% macro exact_number(one, is_remote) %}
{% set x = one.column.sql %}
{% if one.form == "integer" %}{{ x }}
{%- elif one.form == "decimal" %}CAST({{ x }} * CAST({{ (1 / one.unit) | int }} AS DECIMAL(19, 0)) AS BIGINT)
{%- elif one.form == "ticks" and is_remote %}
CASE WHEN isfinite(epoch({{ x }})) THEN {{ "CAST(epoch(%s) / 864e2 AS BIGINT)" % x if one.column.type == "DATE" else "epoch_us(%s)" % x
}} WHEN {{ x }} > '1970-01-01' THEN 9223372036854775807 WHEN {{ x }} IS NOT NULL THEN -9223372036854775807 END
{%- elif one.form == "ticks" %}
CASE WHEN isfinite({{ x }}) THEN {{
    x ~ " - DATE '1970-01-01'" if one.column.type == "DATE" else "epoch_%ss(%s)" % ("n" if one.column.type == "TIMESTAMP_NS" else "u", x)
}} WHEN {{ x }} > '1970-01-01' THEN 9223372036854775807 WHEN isinf({{ x }}) THEN -9223372036854775807 END
{%- else %}{{ number(one.column) }}{% endif %}
{% endmacro %}

{# The CTE `numbers`, with a row for each of the source. Text is left out, or stands there as a hash.
   That is of the text, since DuckDB gives one hash to values such as the INTERVALs 1 day and 1 month. #}
{% macro exact_numbers(cells, hash_text=false, is_remote=false) %}
numbers AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id,
        {% for one in cells if one.is_number %}
        {{ exact_number(one, is_remote) }} AS {{ one.name }},
        {% endfor %}
        {% for one in cells if one.is_text and hash_text %}
        hash(CAST({{ value(one.column) }} AS VARCHAR)) AS {{ one.code }},
        {% endfor %}
        true AS is_row
    FROM grouped
),
{% endmacro %}

{# The CTEs `levels`, with each value of each text column and its frequency, and `ties`, which sums up
   the values of equal frequency. Python does the rest, as a third aggregate makes DuckDB run out of a small memory_limit.
   The count waits for the CTE `after`. #}
{% macro levels(cells, after=none) %}
{% set texts = cells | selectattr("is_text") | list %}
{% set names = texts | map(attribute="name") | list %}
{% set wide = texts | selectattr("is_number") | map(attribute="name") | list %}
{% if texts %}
categories AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for one in texts %},
        {{ category(one.column) }} AS {{ one.name }}
        {%- endfor +%}
    FROM grouped
    {% if after %}
    -- Always true. Counts that run at the same time may not fit in memory together.
    WHERE (SELECT count(*) FROM {{ after }}) >= 0
    {% endif %}
),
levels AS (
{% include "tallies/levels.sql" %}
),
{% else %}
levels AS (SELECT 0 AS group_id, '' AS name, '' AS x, 0 AS frequency WHERE false),
{% endif %}
{# Among wide numbers of one sign and length, the ends as text are also the ends as numbers. #}
{% set apart = wide and "CASE WHEN name IN %s THEN if(x LIKE '-%%', -strlen(x), strlen(x)) END" % (wide | literal) %}
ties AS (
{% include "tallies/ties.sql" %}
)
{%- endmacro %}

{# The text `x` that Python made of a number, as DuckDB spells it in the column's type.
   The result must have `kind` and `column_type`. #}
{% macro readable(x, cells) %}
{% set ticks = "CAST(%s AS BIGINT)" % x %}
{% set makers = {"DATE": "DATE '1970-01-01' + CAST(%s AS INTEGER)", "TIMESTAMP_NS": "make_timestamp_ns(%s)", "TIMESTAMP WITH TIME ZONE": "make_timestamptz(%s)"} %}
{% set columns = cells | selectattr("is_number") | map(attribute="column") | unique(attribute="type") | list %}
CASE WHEN result.kind <> 'numeric' THEN {{ x }}
{%- for column in columns if column.is_temporal or column.type == "FLOAT" %} WHEN result.column_type = {{ column.type | literal }} THEN
    {%- if column.is_temporal %} CASE WHEN {{ x }} LIKE '%inf' THEN {{ x }} || 'inity' ELSE CAST({{ makers.get(column.type, "make_timestamp(%s)") % ticks }} AS VARCHAR) END
    {%- else %} CAST(CAST({{ x }} AS FLOAT) AS VARCHAR){% endif %}
{%- endfor %} ELSE {{ x }} END
{%- endmacro %}
