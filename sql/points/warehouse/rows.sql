{# Each row with its cluster. `__dbmine_cluster` stands for the SQL of the groups' models. #}
{% from "fragments/groups.sql" import join_keys %}
{% from "fragments/values.sql" import number %}
{% set kept = source.untouched.values() | join(", ") %}
SELECT
    {% for name, expression in source.untouched.items() %}
    {{ expression }} AS {{ name | identifier }},
    {% endfor %}
    CAST(__dbmine_cluster AS INTEGER) AS {{ added | identifier }}
FROM (
    SELECT
        {{ kept }}{{ ", __dbmine_model" if groups }}
        {%- for column in numbers %}, {{ number(column) }} AS __dbmine_x{{ loop.index0 }}{% endfor +%}
    FROM {{ source.sql }} {{ join_keys("__dbmine_models", groups, groups | map(attribute="type") | list) }}
    OFFSET computed_once()
)
