{# Python loads the models once, and then scores each chunk of the source as it streams past. #}
{% extends "models/read.sql" %}
{% from "fragments/values.sql" import category, from_number, instant_type %}
{% from "models/inputs.sql" import inputs %}
{% from "transforms/streamed.sql" import streamed %}

{% block keys %},
        CAST([{% for column in keys %}{{ category(column) }}{{ ", " if not loop.last }}{% endfor %}] AS VARCHAR[]) AS key
{%- endblock %}

{% block emitted %}
{% set target = features.target %}
{# The test of `row_count` raises a failure to load, even where nobody reads the classes. #}
loaded AS MATERIALIZED (
    SELECT
        run_id AS __dbmine_run,
        CAST(result.classes AS {{ target.type }}[]) AS __dbmine_classes,
        result.positive AS __dbmine_positive
    FROM (SELECT run_id, __dbmine_emit_{{ run.shape.key }}(run_id, row_count - 1) AS result FROM finished WHERE row_count > 0)
    LIMIT 1
),
scored AS (
    SELECT *, __dbmine_apply_{{ applied.key }}(__dbmine_run, struct_pack(
{{ inputs(function, numbers, categories) -}}
    )) AS __dbmine_result
    FROM {{ streamed(source.sql, source) }}, loaded
)
SELECT
    {{ source.columns | map(attribute="sql") | join(", ") }},
    {% if features.has_classes %}
    __dbmine_classes[__dbmine_result.label + 1] AS {{ added.prediction | identifier }},
    map(__dbmine_classes, __dbmine_result.probabilities) AS {{ added.probabilities | identifier }},
    __dbmine_result.probabilities[__dbmine_result.label + 1] AS {{ added.confidence | identifier }},
    __dbmine_result.probabilities[__dbmine_positive + 1] AS {{ added.score | identifier }}
    {%- else %}
    {{ "TRY(%s)" % from_number("__dbmine_result.value", instant_type(target)) if target.is_temporal else "__dbmine_result.value" }} AS {{ added.prediction | identifier }}
    {%- endif %}
    {%- if "reason" in added %},
    __dbmine_result.reason AS {{ added.reason | identifier }}
    {%- endif +%}
FROM scored
{% endblock %}
