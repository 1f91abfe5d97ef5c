{% from "fragments/values.sql" import number, value %}

{# The CTE `numbers`, with the target, if there is one, as the text `label`. #}
{% macro labelled_numbers(columns, target) %}
numbers AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- if target %}, CAST({{ value(target) }} AS VARCHAR) AS label{% endif %}
        {%- for column in columns %}, {{ number(column) }} AS x{{ loop.index }}{% endfor +%}
    FROM grouped
),
{% endmacro %}
