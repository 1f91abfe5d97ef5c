{% from "fragments/values.sql" import from_number, instant_type, number, present_number %}

{# The number of the step that a value is on, from 1, by a tree of comparisons. Beyond its end a list of cuts gives NULL,
   which no value reaches. If there may be more steps than `leaves`, the last leaf counts the cuts. #}
{% macro step_of(column, cuts, leaves, has_more) %}
{{ halved(number(column), cuts, 1, leaves, has_more) }}
{%- endmacro %}

{# The same in a warehouse. #}
{% macro searched_step(column, cuts) %}cuts_reached({{ number(column) }}, {{ cuts }}) + 1{% endmacro %}

{% macro halved(x, cuts, first, last, has_more) %}
{% set middle = (first + last) // 2 %}
{% if first < last %}
CASE WHEN {{ x }} >= {{ cuts }}[{{ middle }}] THEN {{ halved(x, cuts, middle + 1, last, has_more) }} ELSE {{ halved(x, cuts, first, middle, false) }} END
{%- elif has_more %}len(list_filter({{ cuts }}, lambda __dbmine_cut: __dbmine_cut <= {{ x }})) + 1
{%- else %}{{ first }}{% endif %}
{% endmacro %}

{% macro is_present(column) %}
{% if column.is_float %}isfinite({{ column.sql }}) OR isinf({{ column.sql }}){% else %}{{ column.sql }} IS NOT NULL{% endif %}
{% endmacro %}

{% macro labelled(column, step, labels) %}list_extract({{ labels }}, CASE WHEN {{ is_present(column) }} THEN {{ step }} END){% endmacro %}

{% macro indexed(column, step) %}CASE WHEN {{ is_present(column) }} THEN CAST({{ step }} - 1 AS INTEGER) END{% endmacro %}

{# The DOUBLE `replacement`, or the value itself where either is missing or the value is infinite. #}
{% macro replaced(column, replacement) %}
{% set found %}CASE WHEN isfinite({{ number(column) }}) THEN {{ replacement }} END{% endset %}
{% if not column.is_temporal %}coalesce({{ found }}, {{ present_number(column) }})
{%- else %}coalesce({{ from_number(found, instant_type(column)) }}, CAST({{ column.sql }} AS {{ instant_type(column) }})){% endif %}
{% endmacro %}

{% macro smoothed(column, step, values) %}{{ replaced(column, values ~ "[" ~ step ~ "]") }}{% endmacro %}

{% macro on_line(column, against, mean, slope, center) %}
{% set x = number(against) %}
{{ replaced(column, "CASE WHEN isfinite(%s) THEN %s + %s * (%s - %s) END" % (x, mean, slope, x, center)) }}
{%- endmacro %}
