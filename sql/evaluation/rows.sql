{% from "fragments/values.sql" import category, number, refuse, value %}

{# A row's weight as a DOUBLE, which is NULL if it is missing. #}
{% macro weight_of(function, column) %}
{% if column %}
CASE WHEN {{ number(column) }} >= 0 AND isfinite({{ number(column) }}) THEN {{ number(column) }} WHEN {{ value(column) }} IS NOT NULL THEN {{
    refuse(function, 'column "' ~ column.name ~ '" has a negative or infinite value, but weights are finite and at least 0') }} END
{%- else %}CAST(1 AS DOUBLE){% endif %}
{% endmacro %}

{# A class as its column has it. A continuous column is refused at its first fraction, before it is tallied. #}
{% macro class_of(function, column) %}
{% if column.is_float or column.places %}
CASE WHEN {{ column.sql }} = floor({{ column.sql }}) AND abs({{ number(column) }}) < 1e38 THEN {{ column.sql }} WHEN {{ value(column) }} IS NOT NULL THEN {{
    refuse(function, 'column "' ~ column.name ~ '" has continuous values, but classes are needed; see regression_metrics for numbers and roc for scores, or cast it to text') }} END
{%- else %}{{ column.sql }}{% endif %}
{% endmacro %}

{# Its text. `as_numbers` spells 1, 1.0 and true alike. #}
{% macro class_text(column, expression, as_numbers) %}
{% if as_numbers %}CAST(CAST({{ expression }} AS HUGEINT) AS VARCHAR){% else %}{{ category(column, expression) }}{% endif %}
{% endmacro %}

{# The CTE `grouped`, joined before any filter or other join. Else DuckDB may take the source for the smaller side, and hash it. #}
{% macro joined_first(groups) %}{{ "(FROM grouped OFFSET 0)" if groups else "grouped" }}{% endmacro %}
