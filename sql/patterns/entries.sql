{% from "fragments/values.sql" import category, value %}
{# Any basket shape as rows of `kept`, `basket` and `item`. An empty basket has one row, whose item is NULL.
   In a warehouse it has none, and an item is its label: an integer or a text. #}
{% macro entries(function, baskets, rows, kept, is_remote=false) %}
{% set lists %}
    {%- if baskets.item %}
        {{- baskets.item.sql }}
    {%- else -%}
        {{ "list_compact" if is_remote else "list_filter" }}([
        {% for column in baskets.columns %}
            {% if column.type == "BOOLEAN" %}
                CASE WHEN {{ column.sql }} THEN {{ column.name | literal }} END{{ "," if not loop.last }}
            {% else %}
                {{ (column.name ~ "=") | literal }} || {{ category(column) }}{{ "," if not loop.last }}
            {% endif %}
        {% endfor %}
            ]{{ ", lambda __dbmine_item: __dbmine_item IS NOT NULL" if not is_remote }})
    {%- endif %}
{% endset %}
{% set is_long = baskets.item and baskets.item.kind != "list" %}
{% set typed = "CAST(%s AS %s)" % (value(baskets.element, "item"), baskets.element.type) %}
{% set label = "item" if baskets.label_type != "VARCHAR" else category(baskets.element, "item") %}
    SELECT {{ kept }}, basket, {{ label if is_remote else typed }} AS item
    FROM (
        {% if not is_long %}
        SELECT {{ kept }}, basket, unnest({{ "item" if is_remote else "CASE WHEN len(item) > 0 THEN item ELSE [NULL] END" }}) AS item FROM (
        {% endif %}
        SELECT
            {{ kept }},
            {{ value(baskets.basket) if baskets.basket else "row_tag()" if is_remote else "row_number() OVER ()" }} AS basket,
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
            || {{ category(baskets.element, "item") }} || {{ ("'; fill it in, or leave such rows out with WHERE " ~ baskets.basket.sql ~ " IS NOT NULL") | literal }})
    END
    {% endif %}
{% endmacro %}
