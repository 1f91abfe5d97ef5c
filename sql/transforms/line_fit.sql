{# The last of `columns` is the one that the lines follow. #}
{% from "fragments/groups.sql" import group_columns, grouped, join_groups %}
{% from "fragments/values.sql" import numbers, refuse, refuse_column %}
{% set against = "x" ~ columns | length %}
{% macro refuse_against(complaint) %}{{ refuse(function, 'column "' ~ columns[-1].name ~ '" ' ~ complaint) }}{% endmacro %}
{% macro refuse_line(size, remedy) %}
{{ refuse_column(function, columns, "CAST(name[2:] AS INTEGER)", 'has values too %s for a line against "%s"; scale it %s' % (size, columns[-1].name, remedy)) }}
{%- endmacro %}
WITH
{{ grouped(source, groups, columns) -}}
{{ numbers(columns) -}}
lines AS (
{% include "tallies/lines.sql" %}
)
SELECT
    {{ group_columns(groups) }}CAST(name[2:] AS INTEGER) AS position,
    mean,
    CASE
        WHEN NOT isfinite(center) OR (varies AND NOT isfinite(variance)) THEN {{ refuse_against(limits.TOO_LARGE) }}
        WHEN NOT isfinite(mean) THEN {{ refuse_line("large", "down") }}
        WHEN NOT varies THEN 0
        WHEN variance < {{ limits.LEAST_SQUARE }} THEN {{ refuse_against(limits.TOO_SMALL) }}
        WHEN NOT isfinite(covariance / variance) THEN {{ refuse_line("large", "down") }}
        -- The covariance or the slope has underflowed, unless the line is flat at an ordinary height.
        WHEN abs(covariance) / greatest(variance, 1) < {{ limits.LEAST_SQUARE }} AND (covariance <> 0 OR (mean <> 0
            AND abs(mean) * least(sqrt(variance), 1 / sqrt(variance)) < {{ limits.LEAST_SQUARE }})) THEN {{ refuse_line("small", "up") }}
        ELSE covariance / variance
    END AS slope,
    center
FROM lines {{ join_groups(groups) }}
