{% from "fragments/values.sql" import value %}
{% from "models/inputs.sql" import inputs %}

{# What the models guess for a row. Only rows with a gap among the `filled` columns go to Python. #}
{% macro guess(function, shape_key, run_id, cohort, filled, numbers, categories) %}
CASE WHEN {{ run_id }} IS NOT NULL AND ({% for column in filled %}{{ value(column) }} IS NULL{{ " OR " if not loop.last }}{% endfor %})
    THEN __dbmine_apply_{{ shape_key }}({{ run_id }}, struct_pack(
{{ inputs(function, numbers, categories) }}        , cohort := {{ cohort }}
    )) END
{%- endmacro %}
