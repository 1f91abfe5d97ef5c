{# The source's rows with their numbers, and the expressions over them that Python is `fed`. #}
WITH __dbmine_numbered AS {{ "NOT " if source.stable }}MATERIALIZED (
    SELECT *, row_number() OVER () AS __dbmine_position FROM {{ source.sql }}
),
__dbmine_fed AS NOT MATERIALIZED (
    SELECT
        {% for name, expression in fed.items() %}
        {{ expression }} AS {{ name }}{{ "," if not loop.last }}
        {% endfor %}
    FROM __dbmine_numbered
)
