{% from "fragments/values.sql" import number, refuse %}

{# The row as a list, less the means. A missing value stands at its mean. Subtracting first keeps the digits
   under a large offset, and a list keeps the statement's size from growing with columns times components. #}
{% macro centered(function, columns, centers) %}
[
{% for column in columns %}
    {% set x, center = number(column), centers[loop.index0] %}
    {% if column.is_float %}
        CASE WHEN isfinite({{ x }}) THEN {{ x }} - {{ center }} WHEN isinf({{ x }}) THEN {{ refuse(
            function, 'column "' ~ column.name ~ '" has an infinite value, so its row has no score') }} ELSE 0 END
    {%- else %}
        coalesce({{ x }} - {{ center }}, 0)
    {%- endif %}{{ "," if not loop.last }}
{% endfor %}
    ]
{%- endmacro %}

{% macro score(weights) %}list_inner_product(__dbmine_centered, {{ weights }}){% endmacro %}
