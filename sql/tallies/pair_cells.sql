{# Per group of `categories` and pair of places i < j from `firsts` and `seconds`: how often each x and y are `observed` together.
   One row of NULLs and 0 stands for the rows that lack either. GROUPING SETS would take one core, and are limited in number;
   this counts whole combinations in parallel, and only those are multiplied by the pairs. #}
{% macro listed(places) %}[{% for place in places %}{{ names[place] }}{{ ", " if not loop.last }}{% endfor %}]{% endmacro %}
SELECT group_id, i, j, x, y, CAST(sum(observed) AS BIGINT) AS observed
FROM (
    SELECT
        group_id, i, j,
        CASE WHEN y IS NOT NULL THEN x END AS x,
        CASE WHEN x IS NOT NULL THEN y END AS y,
        CASE WHEN x IS NOT NULL AND y IS NOT NULL THEN row_count ELSE 0 END AS observed
    FROM (
        SELECT group_id, row_count, i, x, unnest({{ seconds | literal }}) AS j, unnest(ys) AS y
        FROM (
            SELECT group_id, row_count, ys, unnest({{ firsts | literal }}) AS i, unnest(xs) AS x
            FROM (
                SELECT group_id, count(*) AS row_count, {{ listed(firsts) }} AS xs, {{ listed(seconds) }} AS ys
                FROM categories
                GROUP BY group_id, {{ names | join(", ") }}
            ) AS combinations
        ) AS sides
    ) AS paired
    WHERE i < j
) AS blanked
GROUP BY group_id, i, j, x, y
