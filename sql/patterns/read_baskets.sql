WITH lines AS {{ "" if patterns | length > 1 else "NOT " }}MATERIALIZED (
    SELECT line
    FROM read_csv(
        {{ path | literal }}, auto_detect := false, header := false, hive_partitioning := false,
        delim := chr(1), quote := '', escape := '', strict_mode := false,
        columns := {line: 'VARCHAR'})
),
{% if patterns | length > 1 %}
-- On how many lines each delimiter stands outside quotation marks. A space wins only if no other occurs.
votes AS (
    SELECT [
        {% for delimiter in patterns %}
        {{ 0 if delimiter == " " else "count(*) FILTER (contains(bare, " ~ delimiter | literal ~ "))" }},
        {% endfor %}
    ] AS votes
    FROM (SELECT regexp_replace(line, '"[^"]*"', '', 'g') AS bare FROM lines)
),
{% endif %}
split AS (
    SELECT list_filter(list_transform(
        {% if patterns | length > 1 %}
        CASE (SELECT list_position(votes, list_max(votes)) FROM votes)
            {% for pattern in patterns.values() %}
            WHEN {{ loop.index }} THEN regexp_extract_all(line, {{ pattern | literal }})
            {% endfor %}
        END,
        {% else %}
        regexp_extract_all(line, {{ patterns.values() | first | literal }}),
        {% endif %}
        lambda field: trim(CASE
            WHEN trim(field) LIKE '"%"' THEN replace(trim(field)[2:-2], '""', '"')
            ELSE field
        END)), lambda item: item <> '') AS items
    FROM lines
)
SELECT basket, unnest(items) AS item
FROM (SELECT row_number() OVER () AS basket, items FROM split WHERE len(items) > 0)
