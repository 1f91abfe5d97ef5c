{# The last of `columns` is the one that the lines follow. #}
{% from "fragments/groups.sql" import group_columns, grouped, join_groups %}
{% from "fragments/values.sql" import numbers %}
{% set against = "x" ~ columns | length %}
WITH
{{ grouped(source, groups, columns) -}}
{{ numbers(columns) -}}
lines AS (
{% include "tallies/lines.sql" %}
)
SELECT {{ group_columns(groups) }}CAST(name[2:] AS INTEGER) AS position, mean, slope, center
FROM lines {{ join_groups(groups) }}
