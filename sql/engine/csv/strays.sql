{# For each column of text that has numbers in it, what else it has. #}
WITH cells AS NOT MATERIALIZED (
    SELECT __dbmine_name AS name, __dbmine_cell AS cell, regexp_full_match(cell, {{ number | literal }}) AS is_number
    FROM (SELECT {{ names | map("identifier") | join(", ") }} FROM ({{ cells }}))
    UNPIVOT (__dbmine_cell FOR __dbmine_name IN (COLUMNS(*)))
)
{% if not in_full %}
SELECT DISTINCT name FROM cells WHERE is_number
{% else %}
SELECT
    name,
    coalesce(sum(size) FILTER (is_number), 0),
    coalesce(sum(size) FILTER (NOT is_number), 0),
    count(*) FILTER (is_number),
    count(*) FILTER (NOT is_number),
    count(*) FILTER (NOT is_number AND regexp_full_match(cell, {{ code | literal }})),
    bool_and(cell SIMILAR TO '\d+') FILTER (is_number),
    arg_min(cell, (-size, cell), 3) FILTER (NOT is_number),
    [arg_min(cell, (dress, cell)) FILTER (dress <> ''), arg_max(cell, (dress, cell)) FILTER (dress <> '')]
FROM (
    SELECT name, cell, is_number, count(*) AS size, regexp_replace(cell, '[\d +-]', '', 'g') AS dress
    FROM cells
    WHERE is_number OR NOT list_contains({{ markers | literal }}, cell)
    GROUP BY name, cell, is_number
)
GROUP BY name
{% endif %}
