{% from "fragments/groups.sql" import group_columns, grouped, join_groups %}
{% from "fragments/values.sql" import numbers %}
{% set wanted = ["mean", "minimum", "maximum"] %}
WITH
{{ grouped(source, groups, columns) -}}
{{ numbers(columns) -}}
moments AS (
{% include "tallies/moments.sql" %}
)
SELECT
    {{ group_columns(groups) }}CAST(name[2:] AS INTEGER) AS position,
    -- Rounding may carry a mean beyond the values, as when all are equal.
    least(greatest(mean, minimum), maximum) AS center
FROM moments {{ join_groups(groups) }}
