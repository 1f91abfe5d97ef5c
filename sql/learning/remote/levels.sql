{% from "fragments/training.sql" import levels %}
{# What tallies/level_census.sql gives, in one scan that can be parallel. At most `limit` rows, if that is given. #}
{% set keys = (["group_id"] if problem.groups else []) + (["target"] if has_classes else []) %}
WITH {{ levels("training", categories, keys + (["weight"] if is_weighted else [])) }}
SELECT
    {{ "group_id" if problem.groups else "0 AS group_id" }}, name, x AS level,
    CAST({{ "target" if has_classes else "NULL" }} AS VARCHAR) AS label,
    count(*) AS row_count,
    CAST({{ "sum(weight)" if is_weighted else "count(*)" }} AS DOUBLE) AS weight
FROM levels
GROUP BY {{ (keys + ["name", "x"]) | join(", ") }}
{{ "LIMIT %d" % limit if limit }}
