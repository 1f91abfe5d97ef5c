{% from "fragments/values.sql" import value %}

{# The CTE `grouped`: the columns in `reads`, and `__dbmine_group`, which numbers the groups from 0 in their order.
   `scans` is how often the caller reads it. #}
{% macro grouped(source, groups, reads, scans=1) %}
picked AS {{ "NOT " if source.stable or (scans == 1 and not groups) }}MATERIALIZED (
    SELECT
        {% for column in groups %}
        {{ value(column) }} AS __dbmine_key_{{ loop.index }},
        {% endfor %}
        {{ reads | map(attribute="sql") | join(", ") }}
    FROM {{ source.sql }}
),
{% if groups %}
{% set keys %}{% for _ in groups %}__dbmine_key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
group_keys AS MATERIALIZED (
    SELECT
        CAST(row_number() OVER (ORDER BY {{ keys | replace(",", " ASC NULLS LAST,") }} ASC NULLS LAST) - 1 AS INTEGER)
            AS __dbmine_group,
        *
    FROM (SELECT DISTINCT {{ keys }} FROM picked)
),
grouped AS NOT MATERIALIZED (
    SELECT group_keys.__dbmine_group, picked.*
    -- Passing through one row makes the keys look few. Else DuckDB may take the source for the smaller side, and hash it.
    FROM picked JOIN (SELECT unnest(list(group_keys), max_depth := 2) FROM group_keys) AS group_keys ON
        {% for _ in groups %}
        {{ "AND " if not loop.first }}picked.__dbmine_key_{{ loop.index }} IS NOT DISTINCT FROM group_keys.__dbmine_key_{{ loop.index }}
        {% endfor %}
),
{% else %}
grouped AS NOT MATERIALIZED (SELECT 0 AS __dbmine_group, * FROM picked),
{% endif %}
{% endmacro %}

{# The start of a select list that has the group columns first, and the join that it needs. #}
{% macro group_columns(groups) %}
{% for column in groups %}group_keys.__dbmine_key_{{ loop.index }} AS {{ column.sql }}, {% endfor %}
{% endmacro %}
{% macro join_groups(groups, group_id="group_id") %}
{% if groups %}JOIN group_keys ON group_keys.__dbmine_group = {{ group_id }}{% endif %}
{% endmacro %}

{# The values of these columns as one value, to compare or to hash. #}
{% macro group_key(columns) %}
{% if columns %}
struct_pack({% for column in columns %}key_{{ loop.index }} := {{ value(column) }}{{ ", " if not loop.last }}{% endfor %})
{%- else %}0{% endif %}
{% endmacro %}
