{# The relation `rows`, for a cross join with one row that must keep its order. DuckDB streams the side that it takes
   for the larger, and may guess a single row for a view or a stream. So that gets an empty part which looks large. #}
{% macro streamed(rows, source) %}
{% if source.stable %}{{ rows }}{% else %}
(
    FROM {{ rows }}
    UNION ALL (
        SELECT * EXCLUDE (__dbmine_none)
        FROM ((FROM {{ rows }} LIMIT 0) UNION ALL BY NAME (FROM range(100000) AS r(__dbmine_none) LIMIT (SELECT 0)))
        OFFSET 0)
)
{%- endif %}
{% endmacro %}
