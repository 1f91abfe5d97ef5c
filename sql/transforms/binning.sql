{% from "fragments/values.sql" import number, present_number %}

{# The number of the step that a value is on, from 1. A list of cuts that is shorter than `most` allows ends in NULLs. #}
{% macro step_of(column, cuts, most) %}
{% set x = endless_epoch(column) if column.is_temporal else number(column) %}
{% if most %}{{ halved(x, cuts, 1, most) }}
{%- else %}len(list_filter({{ cuts }}, lambda __dbmine_cut: __dbmine_cut <= {{ x }})) + 1{% endif %}
{% endmacro %}

{# An infinite date has no epoch. #}
{% macro endless_epoch(column) %}
coalesce({{ number(column) }}, CAST(CASE WHEN {{ column.sql }} > '1970-01-01' THEN 'inf' ELSE '-inf' END AS DOUBLE))
{%- endmacro %}

{% macro halved(x, cuts, first, last) %}
{% set middle = (first + last) // 2 %}
{% if first == last %}{{ first }}
{%- else %}CASE WHEN {{ x }} >= {{ cuts }}[{{ middle }}] THEN {{ halved(x, cuts, middle + 1, last) }} ELSE {{ halved(x, cuts, first, middle) }} END
{%- endif %}
{% endmacro %}

{% macro is_present(column) %}
{% if column.is_float %}isfinite({{ column.sql }}) OR isinf({{ column.sql }}){% else %}{{ column.sql }} IS NOT NULL{% endif %}
{% endmacro %}

{% macro labelled(column, step, labels) %}{{ labels }}[CASE WHEN {{ is_present(column) }} THEN {{ step }} END]{% endmacro %}

{% macro indexed(column, step) %}CASE WHEN {{ is_present(column) }} THEN CAST({{ step }} - 1 AS INTEGER) END{% endmacro %}

{# The DOUBLE `replacement`, or the value itself where either is missing or the value is infinite. #}
{% macro replaced(column, replacement) %}
{% set found %}CASE WHEN isfinite({{ column.sql if column.is_temporal else number(column) }}) THEN {{ replacement }} END{% endset %}
{% if not column.is_temporal %}coalesce({{ found }}, {{ present_number(column) }})
{%- elif "TIME ZONE" in column.type %}coalesce(to_timestamp({{ found }}), {{ column.sql }})
{%- else %}coalesce(make_timestamp(CAST({{ found }} * 1e6 AS BIGINT)), CAST({{ column.sql }} AS TIMESTAMP)){% endif %}
{% endmacro %}

{% macro smoothed(column, step, values) %}{{ replaced(column, values ~ "[" ~ step ~ "]") }}{% endmacro %}

{% macro on_line(column, against, mean, slope, center) %}
{% set x = number(against) %}
{{ replaced(column, "CASE WHEN isfinite(%s) THEN %s + %s * (%s - %s) END" % (x, mean, slope, x, center)) }}
{%- endmacro %}
