{# The means and modes, and with each group's first column, where its models are. #}
{% set keys %}{% for _ in groups %}key_{{ loop.index }}, {% endfor %}{% endset %}
WITH __dbmine_known AS {{ "NOT " if source.stable }}MATERIALIZED (FROM {{ source.sql }})
SELECT {{ keys }}position, any_value(center), any_value(mode), any_value(run_id), any_value(cohort)
FROM (
    FROM (
{{ plain }}
    ) AS plain({{ keys }}position, center, mode)
    UNION ALL BY NAME
    SELECT *, 1 AS position FROM (
{{ models }}
    ) AS models({{ keys }}run_id, cohort)
)
GROUP BY {{ keys }}position
