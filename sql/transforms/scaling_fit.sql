{% from "fragments/groups.sql" import group_columns, grouped, join_groups %}
{% from "fragments/values.sql" import numbers, refuse_column %}
{% macro refused(complaint) %}{{ refuse_column(function, columns, "CAST(substr(name, 2) AS INTEGER)", complaint) }}{% endmacro %}
{# NaN sorts above infinity. #}
{% macro divisor(x) %}
CASE WHEN {{ x }} >= CAST('inf' AS DOUBLE) THEN {{ refused(too_wide) }} WHEN {{ x }} = 0 THEN {{ refused("has values too small to divide by; scale it up") }} ELSE {{ x }} END
{%- endmacro %}
WITH
{{ grouped(source, groups, columns, scans=2 if method == "mad" else 1) -}}
{{ numbers(columns) -}}
moments AS MATERIALIZED (
{% include "tallies/moments.sql" %}
)
{%- if method == "mad" %},
deviations AS (
{% include "tallies/mean_deviation.sql" %}
)
{%- endif +%}
SELECT
    {{ group_columns(groups, source.is_remote) }}CAST(substr(name, 2) AS INTEGER) AS position,
{% if method == "zscore" %}
    -- The mean of equal values may be off by a rounding error.
    CASE WHEN variance = 0 THEN minimum ELSE mean END AS center,
    CASE
        WHEN variance >= CAST('inf' AS DOUBLE) THEN {{ refused(limits.TOO_LARGE) }}
        WHEN variance < {{ limits.LEAST_SQUARE }} AND mean <> minimum AND abs(minimum) < {{ limits.TINY }} THEN {{ refused(limits.TOO_SMALL) }}
        WHEN variance > 0 THEN sqrt(variance)
        ELSE 1
    END AS scale
FROM moments
{%- elif method == "mad" %}
    CASE WHEN minimum = maximum THEN minimum ELSE mean END AS center,
    CASE WHEN minimum = maximum THEN 1 ELSE {{ divisor("deviation") }} END AS scale
FROM moments JOIN deviations USING (group_id, name)
{%- elif method == "minmax" %}
    minimum AS center,
    CASE WHEN minimum = maximum THEN 1 ELSE {{ divisor("maximum - minimum") }} END AS scale
FROM moments
{%- else %}
    0 * largest AS center,
    -- The least power of ten above the largest magnitude. log10 may round up to it.
    CASE WHEN largest = 0 THEN 1 WHEN largest < power THEN power ELSE {{ divisor("power * 10") }} END AS scale
FROM (
    SELECT *, pow(10, floor(log10(nullif(largest, 0)))) AS power
    FROM (SELECT *, greatest(abs(minimum), abs(maximum)) AS largest FROM moments)
)
{%- endif %} {{ join_groups(groups) }}
