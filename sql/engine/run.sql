{# The frame of every run. A function fills in `prepare`, the CTEs from `grouped` to its feeds,
   and `columns`, its select list over what the algorithm returned.
   A run on a warehouse is rendered twice: for there with `prepare` alone, and for here with its tallies `fetched`. #}
{% from "fragments/groups.sql" import grouped %}
WITH{{ " RECURSIVE" if not run.source.is_remote }}
{{ grouped(run.source, run.groups, run.reads, run.scans) -}}
{% if run.remote %}
{% for name, rows in fetched.items() %}
{{ name }} AS ({{ rows }}),
{% endfor %}
{% block received %}{% endblock %}
{% else %}
{% block prepare required %}{% endblock %}
{% endif %}
{% if run.source.is_remote %}
__dbmine_end AS (SELECT 1) SELECT 1
{% else %}
-- Python takes over: it is fed the rows above, works while the steps repeat, and emits its result.
opened AS MATERIALIZED (
    SELECT __dbmine_open('{{ call_key }}', json_object(
        'database', __dbmine_database(), 'connection', current_connection_id(), 'query', current_query_id(),
        'open_connections', (FROM duckdb_connection_count()),
        'threads', current_setting('threads'), 'memory_limit', current_setting('memory_limit'),
        'temp_directory', current_setting('temp_directory'),
        'print_progress', current_setting('enable_progress_bar_print'),
        'progress_ms', current_setting('progress_bar_time'))) AS run_id
    -- Always true. In a correlated subquery it makes DuckDB open one run per outer value.
    WHERE (SELECT count(*) FROM (FROM picked LIMIT 0)) = 0
),
{% macro fed(feeds, first=0, condition="") %}
    SELECT count(ok) AS ready FROM (
    {% for name, columns in feeds.items() %}
        {{ "UNION ALL " if not loop.first }}SELECT __dbmine_feed((SELECT run_id + {{ first + loop.index0 }} FROM opened), struct_pack(
            {{- columns | reject("eq", None if run.groups else "group_id") | join(", ") }})) AS ok FROM {{ name }}{{ condition }}
    {% endfor %}
    )
{% endmacro %}
{% macro stepping(name, outcome, inputs) %}
{{ name }} AS (
    SELECT run_id, {{ outcome }} AS outcome FROM {{ inputs }}
    UNION ALL
    SELECT run_id, __dbmine_step(run_id, 0) FROM {{ name }} WHERE outcome IS NULL
),
{% endmacro %}
fed AS (
{{ fed(run.feeds) -}}
),
{{ stepping("first_steps" if run.reserve else "steps", "__dbmine_step(run_id, ready)", "opened, fed") -}}
{% if run.reserve %}
first_outcome AS MATERIALIZED (FROM first_steps WHERE outcome IS NOT NULL),
-- These rows are read only if the tallies were not enough.
fed_reserve AS (
{{ fed(run.reserve, run.feeds | length, " WHERE (SELECT outcome.calls_reserve FROM first_outcome)") -}}
),
{{ stepping("steps", "if(first_outcome.outcome.calls_reserve, __dbmine_step(run_id, ready), first_outcome.outcome)", "first_outcome, fed_reserve") -}}
{% endif %}
finished AS (
    SELECT
        *,
        CASE WHEN outcome.failure IS NULL THEN outcome.rows ELSE error(outcome.failure
            {%- if run.groups %} || coalesce(' (in the group ' || key_list[outcome.failed_group + 1] || ')', ''){% endif -%}
        ) END AS row_count
    FROM steps
    {%- if run.groups %}, (
        SELECT list(struct_pack(
            {%- for column in run.groups %}{{ column.sql }} := __dbmine_key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor -%}
        ) ORDER BY __dbmine_group ASC) AS key_list FROM group_keys
    )
    {%- endif +%}
    WHERE outcome IS NOT NULL
),
{% block emitted %}
emitted AS (
    SELECT *, __dbmine_emit_{{ run.shape.key }}(run_id, row_index) AS result
    FROM (
        SELECT *, unnest(range(chunk_start, least(chunk_start + 2048, row_count))) AS row_index
        FROM (SELECT *, unnest(range(0, row_count, 2048)) AS chunk_start FROM finished)
    )
)
SELECT
    {% for column in run.groups %}
    key_list[result.group_id + 1].{{ column.sql }} AS {{ column.sql }},
    {% endfor %}
{% block columns required %}{% endblock %}
FROM emitted
-- Always true. Python frees a run when all its rows are emitted, even if none of the columns is read.
WHERE result IS NOT NULL
{% endblock %}
{% endif %}
