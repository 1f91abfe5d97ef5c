{# Counts and encodes the items, and gathers each basket's codes. A basket is anchored if a wanted pattern can be in it. #}
{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import refuse, value %}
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

{# The wanted ones of these rows of `item`, with their codes. #}
{% macro coded_items(rows) %}
    SELECT
        *,
        CAST(row_number() OVER (ORDER BY item ASC) - 1 AS INTEGER) AS code,
        CAST(item AS {{ baskets.label_type }}) AS label
    FROM (
        SELECT
            *,
            {{ is_among(search.must_contain) }} AS required,
            {{ is_among(antecedent_in) }} AS in_antecedent,
            {{ is_among(consequent_in) }} AS in_consequent
        FROM {{ rows }}
    )
    WHERE (in_antecedent OR in_consequent)
{% endmacro %}

{% block prepare %}
entries AS NOT MATERIALIZED (
{{ entries(function, baskets, "grouped", "__dbmine_group", run.source.is_remote) -}}
),
{% if run.source.is_remote %}
sizes AS MATERIALIZED (
    SELECT __dbmine_group, count(*) AS baskets
    {% if baskets.basket %}
    FROM (SELECT DISTINCT __dbmine_group, {{ value(baskets.basket) }} AS basket FROM grouped) AS different
    WHERE basket IS NOT NULL
    {% else %}
    FROM grouped
    {% endif %}
    GROUP BY __dbmine_group
),
-- The items that may be frequent in some group, and then each group's number of baskets.
census AS (
    SELECT DISTINCT CAST(item AS {{ baskets.label_type }}) AS spelling, CAST(NULL AS INTEGER) AS owner, CAST(NULL AS BIGINT) AS baskets
    FROM (SELECT __dbmine_group, item, count(*) AS n FROM entries GROUP BY __dbmine_group, item) AS item_counts
    JOIN sizes USING (__dbmine_group)
    WHERE item IS NOT NULL AND n >= {{ search.least_count }} AND n >= floor({{ search.least_share | literal }} * baskets)
    UNION ALL
    SELECT NULL, __dbmine_group, baskets FROM sizes
),
{% else %}
item_counts AS (SELECT item, count(*) AS n FROM entries WHERE item IS NOT NULL GROUP BY item),
items AS MATERIALIZED (
{{ coded_items("item_counts") | trim("\n") }}
        -- Repeats and other groups can only add to n, so no frequent item is lost.
        AND n >= {{ search.least_count }}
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
{% endif %}
{% endblock %}

{# A warehouse's items are named and put in order here, so its locale and its casts do not matter. #}
{% block received %}
sizes AS (SELECT owner AS group_id, baskets FROM census WHERE owner IS NOT NULL),
spelt AS (SELECT spelling, CAST(spelling AS {{ baskets.element.type }}) AS item FROM census WHERE owner IS NULL),
wanted AS (
{{ coded_items("spelt") -}}
),
-- None is of use if a required one is rare.
items AS (
    SELECT *, {% block is_searched %}true{% endblock %} AS is_searched
    FROM wanted
    {% for text in search.must_contain %}
    {{ "QUALIFY" if loop.first else "AND" }} bool_or(item = {{ as_item(text) }}) OVER ()
    {% endfor %}
),
{% endblock %}
