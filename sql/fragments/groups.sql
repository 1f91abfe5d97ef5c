{% from "fragments/values.sql" import value %}

{# The CTE `grouped`: the columns in `reads`, and `__dbmine_group`, which numbers the groups from 0 in their order.
   `scans` is how often the caller reads it. A warehouse is given the groups, as texts in `__dbmine_groups`. #}
{% macro grouped(source, groups, reads, scans=1) %}
picked AS {{ "NOT " if source.stable or source.is_remote or (scans == 1 and not groups) }}MATERIALIZED (
    SELECT
        {% for column in groups %}
        {{ value(column) }} AS __dbmine_key_{{ loop.index }},
        {% endfor %}
        {{ reads | map(attribute="sql") | join(", ") }}
    FROM {{ source.sql }}
),
{% if groups %}
{% set keys %}{% for _ in groups %}__dbmine_key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
{% if source.is_remote %}
group_keys AS NOT MATERIALIZED (
    SELECT
        group_id AS __dbmine_group
        {%- for column in groups %}, key_{{ loop.index }}, CAST(key_{{ loop.index }} AS {{ column.type }}) AS __dbmine_key_{{ loop.index }}{% endfor +%}
    FROM __dbmine_groups
),
{% else %}
group_keys AS MATERIALIZED (
    SELECT
        CAST(row_number() OVER (ORDER BY {{ keys | replace(",", " ASC NULLS LAST,") }} ASC NULLS LAST) - 1 AS INTEGER)
            AS __dbmine_group,
        *
    FROM (SELECT DISTINCT {{ keys }} FROM picked)
),
{% endif %}
grouped AS NOT MATERIALIZED (
    SELECT group_keys.__dbmine_group, picked.*
    {# Passing through one row makes the keys look few. Else DuckDB may take the source for the smaller side, and hash it. #}
    FROM picked JOIN {{ "(SELECT unnest(list(group_keys), max_depth := 2) FROM group_keys) AS " if not source.is_remote }}group_keys ON
        {% for _ in groups %}
        {{ "AND " if not loop.first }}picked.__dbmine_key_{{ loop.index }} IS NOT DISTINCT FROM group_keys.__dbmine_key_{{ loop.index }}
        {% endfor %}
),
{% else %}
grouped AS NOT MATERIALIZED (SELECT 0 AS __dbmine_group, * FROM picked),
{% endif %}
{% endmacro %}

{# The start of a select list that has the group columns first, and the join that it needs.
   From a warehouse they come as text. #}
{% macro group_columns(groups, is_remote=false) %}
{% for column in groups %}group_keys.{{ "key_%d" % loop.index if is_remote else "__dbmine_key_%d AS %s" % (loop.index, column.sql) }}, {% endfor %}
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

{# In a warehouse: gives each row its group's row of `table`, which has the group columns as the texts __dbmine_key_1...
   They compare as `types`. #}
{% macro join_keys(table, groups, types) %}
{% for column in groups %}
{{ "LEFT JOIN %s ON" % table if loop.first else "AND" }} CAST({{ value(column) }} AS {{ types[loop.index0] }}) IS NOT DISTINCT FROM CAST(__dbmine_key_{{ loop.index }} AS {{ types[loop.index0] }})
{% endfor %}
{% endmacro %}
