{% from "fragments/groups.sql" import group_columns, grouped, join_groups %}
{% from "fragments/values.sql" import category, value %}
WITH
{{ grouped(source, groups, columns, scans=by_type | length) -}}
modes AS (
{% for type, names in by_type.items() %}
{{ "UNION ALL " if not loop.first }}SELECT group_id, name, {{ category(names.values() | first, "mode") }} AS mode FROM (
WITH categories AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for name, column in names.items() %},
        {{ value(column) if column.type == type else "CAST(%s AS %s)" % (column.sql, type) }} AS {{ name }}
        {%- endfor +%}
    FROM grouped
)
{% include "tallies/most_frequent.sql" %}
)
{% endfor %}
)
SELECT {{ group_columns(groups, source.is_remote) }}CAST(substr(name, 2) AS INTEGER) AS position, CAST(NULL AS DOUBLE) AS center, mode
FROM modes {{ join_groups(groups) }}
