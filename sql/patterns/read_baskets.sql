{% macro split(delimiter) %}
CASE WHEN contains(line, '"') THEN regexp_extract_all(line, {{ patterns[delimiter] | literal }})
                ELSE string_split({{ "replace(line, chr(9), ' ')" if delimiter == " " else "line" }}, {{ delimiter | literal }}) END
{%- endmacro %}
{% set quoted = '"(?:[^"]|"")*"' %}
WITH lines AS {{ "" if patterns | length > 1 else "NOT " }}MATERIALIZED (FROM {{ path.sql }}),
{% if patterns | length > 1 %}
-- For each delimiter: on how many lines it parts items, and on how many it occurs at all.
votes AS (
    SELECT [
        {% for delimiter in patterns %}
        {% if delimiter == " " %}
        [count(*) FILTER (regexp_full_match(inside, '\d+( +\d+)+')), 0],
        {% else %}
        [count(*) FILTER (contains(inside, {{ delimiter | literal }})), count(*) FILTER (contains(line, {{ delimiter | literal }}))],
        {% endif %}
        {% endfor %}
    ] AS votes
    FROM (
        SELECT line, rtrim(line, {{ " \t;,|" | literal }}) AS inside
        FROM (
            SELECT CASE WHEN contains(line, '"') THEN regexp_replace(line, '(^|[\s;,|]){{ quoted }}', '\1x', 'g') ELSE line END AS line
            FROM lines
        )
    )
),
{% endif %}
fields AS (
    SELECT list_transform(
        {% if patterns | length > 1 %}
        CASE (SELECT list_position(votes, list_max(votes)) FROM votes)
            {% for delimiter in patterns %}
            WHEN {{ loop.index }} THEN {{ split(delimiter) }}
            {% endfor %}
        END,
        {% else %}
        {{ split(patterns | first) }},
        {% endif %}
        lambda field: trim(field, {{ " \t\u00a0" | literal }})) AS fields
    FROM lines
),
baskets AS (
    SELECT list_filter(list_transform(fields, lambda field: CASE
        WHEN NOT starts_with(field, '"') THEN field
        WHEN regexp_full_match(field, '{{ quoted }}') THEN trim(replace(field[2:-2], '""', '"'))
        WHEN contains(field[2:], '"') THEN field
        ELSE error({{ ("dbmine." ~ function ~ ": " ~ path.label ~ " has a quotation mark that its line does not close: ") | literal }} || field)
    END), lambda item: item <> '') AS items
    FROM fields
)
SELECT basket, unnest(items) AS item
FROM (SELECT row_number() OVER () AS basket, items FROM baskets WHERE len(items) > 0)
