{# Per cell: its group, its stratum as the texts key_1..., its rows, and how many different rows or units they are. #}
{% from "fragments/values.sql" import category, value %}
{% from "transforms/lots/drawn.sql" import cell, content, hashed %}
{% set keys %}cell, cohort{% for _ in urn.spelt_strata %}, key_{{ loop.index }}{% endfor %}{% endset %}
SELECT {{ keys }}, CAST(sum(copies) AS BIGINT) AS size, count(*) AS different
FROM (
    SELECT {{ keys }}, count(*) AS copies
    FROM (
        SELECT
            {{ cell(urn) }} AS cell,
            {{ hashed(0, urn.groups) if urn.groups else 0 }} AS cohort,
            {% for column in urn.spelt_strata %}
            {{ category(column) }} AS key_{{ loop.index }},
            {% endfor %}
            {{ content(urn) if counts_different else 0 }} AS content
        FROM grouped
    )
    GROUP BY {{ keys }}, content
)
GROUP BY {{ keys }}
