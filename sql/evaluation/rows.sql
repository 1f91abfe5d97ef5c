{% from "fragments/values.sql" import category, exact, number, refuse, value %}

{# A class as its column has it. A continuous column is refused at its first fraction, before it is tallied. #}
{% macro class_of(function, column) %}
{% if column.is_float or column.places %}
CASE WHEN {{ column.sql }} = floor({{ column.sql }}) AND abs({{ number(column) }}) < 1e38 THEN {{ column.sql }} WHEN {{ value(column) }} IS NOT NULL THEN {{
    refuse(function, 'column "' ~ column.name ~ '" has continuous values, but classes are needed; see regression_metrics for numbers and roc for scores, or cast it to text') }} END
{%- elif column.type == "VARCHAR" %}{{ exact(column.sql) }}
{%- else %}{{ column.sql }}{% endif %}
{% endmacro %}

{# Its text. `as_numbers` spells 1, 1.0 and true alike. #}
{% macro class_text(column, expression, as_numbers) %}
{% if as_numbers %}CAST(CAST({{ expression }} AS {{ "INTEGER" if column.type == "BOOLEAN" else "HUGEINT" }}) AS VARCHAR){% else %}{{ category(column, expression) }}{% endif %}
{% endmacro %}
