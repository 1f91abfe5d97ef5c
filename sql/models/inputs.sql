{% from "fragments/values.sql" import category, fed_category, instant_type, number, value %}

{# The source's `column` as the `wanted` one's type. A number that a cast would round is no category that was seen. #}
{% macro read_as(function, column, wanted, type) %}
{% set x = value(column) %}
{% if column.type == type %}{{ column.sql }}
{%- elif type == "VARCHAR" %}{{ category(column) }}
{%- elif column.kind == wanted.kind == "numeric" %}CASE WHEN TRY_CAST({{ x }} AS {{ type }}) = {{ x }} THEN CAST({{ x }} AS {{ type }}) END
{%- else %}CASE {% if wanted.is_integer and type == wanted.type %}WHEN TRY_CAST({{ x }} AS DOUBLE) % 1 <> 0 THEN NULL {% endif %}WHEN {{ x }} IS NOT NULL THEN coalesce(TRY_CAST({{ x }} AS {{ type }}), error(
    {{- ('dbmine.%s: column "%s" has the value \'' % (function, column.name)) | literal }} || {{ category(column) }} || {{ ("', but is %s in the model" % wanted.type) | literal }})) END
{%- endif %}
{% endmacro %}

{# The fields of a struct that Python scores, from pairs of the source's column and the model's. #}
{% macro inputs(function, numbers, categories) %}
        {% for column, wanted in numbers %}
        x{{ loop.index }} := {{ number(column) if column.kind == "numeric" and ("ZONE" in column.type) == ("ZONE" in wanted.type)
            else number(wanted, read_as(function, column, wanted, instant_type(wanted) if wanted.is_temporal else "DOUBLE")) }}{{ "," if categories or not loop.last }}
        {% endfor %}
        {% for column, wanted in categories %}
        c{{ loop.index }} := {{ fed_category(wanted, read_as(function, column, wanted, "VARCHAR" if wanted.type.startswith("ENUM") else wanted.type)) }}{{ "," if not loop.last }}
        {% endfor %}
{% endmacro %}
