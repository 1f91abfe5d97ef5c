{# Each row of the source fetches the row of Python's result that has its number. #}
{% extends "engine/columns.sql" %}
{% from "transforms/streamed.sql" import streamed %}

{% block emitted %}
fetched AS (
    SELECT *, __dbmine_emit_{{ run.shape.key }}(__dbmine_run, __dbmine_position) AS __dbmine_result
    FROM {{ streamed("__dbmine_numbered", source) }}, (SELECT max(run_id) AS __dbmine_run FROM finished WHERE row_count >= 0)
)
SELECT
    {% for name, expression in outputs.items() %}
    {{ expression }}{{ " AS " ~ name | identifier if expression != name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
FROM (
    SELECT *{{ ", unnest(range(%s)) AS __dbmine_copy" % copies if copies }} FROM fetched
    WHERE {{ kept or "__dbmine_result IS NOT NULL" }}
)
{% endblock %}
