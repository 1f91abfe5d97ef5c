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
    {{ group_columns(groups, source.is_remote) }}CAST(substr(name, 2) AS INTEGER) AS position,
    -- Rounding may carry a mean beyond the values, as when all are equal.
    CASE WHEN isfinite(mean) OR mean IS NULL THEN least(greatest(mean, minimum), maximum) ELSE error(
        {{ ("dbmine." ~ function ~ ': the values of column "') | literal }} || list_extract({{ columns | map(attribute="name") | list | literal }}, CAST(substr(name, 2) AS INTEGER))
        || '" are too large to add up; use method := ''median''') END AS center
FROM moments {{ join_groups(groups) }}
