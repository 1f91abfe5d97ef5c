{% from "fragments/values.sql" import value %}
{# Any basket shape as rows of `kept`, `basket` and `item`. An empty basket has one row, whose item is NULL. #}
{% macro entries(function, baskets, rows, kept) %}
{% set lists %}
    {%- if baskets.item %}
        {{- baskets.item.sql }}
    {%- else -%}
        list_filter([
        {% for column in baskets.columns %}
            {% if column.type == "BOOLEAN" %}
                CASE WHEN {{ column.sql }} THEN {{ column.name | literal }} END,
            {% else %}
                {{ (column.name ~ "=") | literal }} || CAST({{ value(column) }} AS VARCHAR),
            {% endif %}
        {% endfor %}
            ], lambda __dbmine_item: __dbmine_item IS NOT NULL)
    {%- endif %}
{% endset %}
{% set is_long = baskets.item and baskets.item.kind != "list" %}
    SELECT {{ kept }}, basket, CAST({{ value(baskets.element, "item") }} AS {{ baskets.element.type }}) AS item
    FROM (
        {% if not is_long %}
        SELECT {{ kept }}, basket, unnest(CASE WHEN len(item) > 0 THEN item ELSE [NULL] END) AS item FROM (
        {% endif %}
        SELECT
            {{ kept }},
            {{ value(baskets.basket) if baskets.basket else "row_number() OVER ()" }} AS basket,
            {{ lists }} AS item
        FROM {{ rows }}
        {% if not is_long %}
        )
        {% endif %}
    )
    {% if baskets.basket %}
    WHERE CASE
        WHEN basket IS NOT NULL THEN true
        WHEN {{ value(baskets.element, "item") }} IS NOT NULL THEN error(
            {{ ("dbmine." ~ function ~ ': column "' ~ baskets.basket.name ~ '" is missing in a row with the item \'') | literal }}
            || CAST(item AS VARCHAR) || {{ ("'; fill it in, or leave such rows out with WHERE " ~ baskets.basket.sql ~ " IS NOT NULL") | literal }})
    END
    {% endif %}
{% endmacro %}
