{# The source's rows with their numbers, and the expressions over them that Python is `fed`, around a query.
   DuckDB numbers a table's rows on all threads only if the window stands right on the table's own name. #}
{% set rows = source.name if source.stable and source.name else source.sql %}
WITH __dbmine_numbered AS {{ "NOT " if source.stable }}MATERIALIZED (
    SELECT *, row_number() OVER () - 1 AS __dbmine_position FROM {{ rows }}
),
__dbmine_fed AS NOT MATERIALIZED (
    SELECT
        {% for name, expression in fed.items() %}
        {{ expression }} AS {{ name }}{{ "," if not loop.last }}
        {% endfor %}
    {% if source.stable %}
    -- The same numbers. Spelt the same, they would make DuckDB keep a copy of the source.
    FROM (SELECT *, row_number() OVER (ROWS UNBOUNDED PRECEDING) - 1 AS __dbmine_position FROM {{ rows }})
    {% else %}
    FROM __dbmine_numbered
    {% endif %}
)
{% block query %}
FROM (
{{ query }}
)
{% endblock %}
