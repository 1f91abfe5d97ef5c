{# Counts and encodes the items, and gathers each basket's codes. A basket is anchored if a wanted pattern can be in it. #}
{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import refuse %}
{% from "patterns/entries.sql" import entries %}

{% macro as_item(text) %}
{% set cast %}TRY_CAST({{ text | literal }} AS {{ baskets.element.type }}){% endset %}
{% if baskets.element.kind == "categorical" %}{{ cast }}
{%- else %}coalesce({{ cast }}, {{ refuse(function, "'" ~ text ~ "' is no " ~ baskets.element.type ~ ", as the items are") }})
{%- endif %}
{% endmacro %}
{% macro is_among(texts) %}
{% if texts is none %}true{% elif not texts %}false{% else %}
coalesce(item IN ({% for text in texts %}{{ as_item(text) }}{{ ", " if not loop.last }}{% endfor %}), false)
{%- endif %}
{% endmacro %}

{% block prepare %}
entries AS NOT MATERIALIZED (
{{ entries(function, baskets, "grouped", "__dbmine_group") -}}
),
item_counts AS (
    SELECT
        item,
        count(*) AS n,
        {{ is_among(search.must_contain) }} AS required,
        {{ is_among(antecedent_in) }} AS in_antecedent,
        {{ is_among(consequent_in) }} AS in_consequent
    FROM entries
    WHERE item IS NOT NULL
    GROUP BY item
),
items AS MATERIALIZED (
    SELECT
        item,
        CAST(row_number() OVER (ORDER BY item ASC) - 1 AS INTEGER) AS code,
        CAST(item AS {{ baskets.label_type }}) AS label,
        required, in_antecedent, in_consequent
    FROM item_counts
    -- Repeats and other groups can only add to n, so no frequent item is lost.
    WHERE n >= {{ search.least_count }} AND (in_antecedent OR in_consequent)
    {% if search.least_share %}
        AND n >= floor({{ search.least_share | literal }} * (
            SELECT min(n) FROM (SELECT count(DISTINCT basket) AS n FROM entries GROUP BY __dbmine_group)))
    {% endif %}
),
coded AS (
    SELECT
        __dbmine_group AS group_id,
        list(code) FILTER (code IS NOT NULL) AS codes,
        {% for text in search.must_contain %}
        coalesce(bool_or(items.item = {{ as_item(text) }}), false) AND
        {% endfor %}
        {{ "true" if consequent_in is none else "coalesce(bool_or(in_consequent), false)" }} AS anchored
    FROM entries LEFT JOIN items ON items.item = entries.item
    GROUP BY __dbmine_group, basket
),
{% block baskets %}
baskets AS (FROM coded),
{% endblock %}
{% endblock %}
