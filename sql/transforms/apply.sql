{# Fits a transform, and applies it to each row. The fitted parameters reach the rows as lists in a single row,
   since a join would not keep the rows' order. #}
{% from "fragments/values.sql" import value %}
{% from "transforms/streamed.sql" import streamed %}
{% set row_key %}struct_pack({% for column in groups %}key_{{ loop.index }} := CAST({{ value(column) }} AS {{ key_types[loop.index0] }}){{ ", " if not loop.last }}{% endfor %}){% endset %}
WITH __dbmine_input AS {{ "" if read_twice and not source.stable else "NOT " }}MATERIALIZED (FROM {{ source.sql }})
{%- if fit %},
fitted({% for column in groups %}key_{{ loop.index }}, {% endfor %}position, {{ parameters | join(", ") }}) AS MATERIALIZED (
{{ fit }}
),
{% set key %}struct_pack({% for column in groups %}key_{{ loop.index }} := CAST(key_{{ loop.index }} AS {{ key_types[loop.index0] }}){{ ", " if not loop.last }}{% endfor %}){% endset %}
{% if groups %}
fitted_groups AS MATERIALIZED (
    SELECT key, (row_number() OVER () - 1) * {{ width }} AS start, hash(key) % count(*) OVER () AS bucket
    FROM (SELECT DISTINCT {{ key }} AS key FROM fitted)
),
-- A hash table from a group's key to the start of its parameters.
directory AS (
    SELECT list(keys ORDER BY bucket ASC) AS __dbmine_keys, list(starts ORDER BY bucket ASC) AS __dbmine_starts
    FROM (SELECT unnest(range(count(*))) AS bucket FROM fitted_groups)
    LEFT JOIN (SELECT bucket, list(key) AS keys, list(start) AS starts FROM fitted_groups GROUP BY bucket) USING (bucket)
),
{% endif %}
parameters AS (
    SELECT
        {% for name in parameters %}
        list({{ "coalesce(fitted.%s, %s)" % (name, neutral[name]) if name in neutral else "fitted." ~ name }}
            ORDER BY {{ "slots.start ASC, " if groups }}slots.position ASC) AS __dbmine_{{ name }}{{ "," if not loop.last }}
        {% endfor %}
    FROM (SELECT {{ "key, start, " if groups }}unnest(range(1, {{ width + 1 }})) AS position{{ " FROM fitted_groups" if groups }}) AS slots
    LEFT JOIN fitted ON fitted.position = slots.position{{ " AND " ~ key ~ " IS NOT DISTINCT FROM slots.key" if groups }}
)
{%- endif +%}
SELECT
    {% for name, expression in outputs.items() %}
    {{ expression }}{{ " AS " ~ name | identifier if expression != name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
FROM {{ "(SELECT *" if shared }}
    {%- for name, expression in shared.items() %}, {{ expression }} AS {{ name }}{% endfor %}
    {{- " FROM " if shared }}
{%- if fit and groups -%}
(
    SELECT *, __dbmine_starts[__dbmine_bucket][list_position(__dbmine_keys[__dbmine_bucket], {{ row_key }})] AS __dbmine_start
    FROM (
        SELECT *, CAST(hash({{ row_key }}) % CAST(len(__dbmine_keys) AS UBIGINT) AS BIGINT) + 1 AS __dbmine_bucket
        FROM {{ streamed("__dbmine_input", source) }}, (FROM directory, parameters)
    )
)
{%- else %}{{ streamed("__dbmine_input", source) ~ ", parameters" if fit else "__dbmine_input" }}{% endif %}{{ ")" if shared }}
