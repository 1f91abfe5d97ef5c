{% import "dialects/" ~ dialect ~ ".sql" as db %}
{# Per group and column of `categories`, its table of values against `label`, without the values. Cells that agree in
   their label, their own count and their value's count are one row, so even an identifier gives few. #}
SELECT group_id, name, label, cell_count, value_count, CAST(sum(cell_count) AS BIGINT) AS row_count
FROM (
    SELECT
        group_id,
        name,
        label,
        count(*) AS cell_count,
        CAST(sum(count(*)) OVER (PARTITION BY group_id, name, x) AS BIGINT) AS value_count
    FROM {{ db.stacked("categories", names, "group_id, label") }} AS cells
    WHERE label IS NOT NULL
    GROUP BY group_id, name, x, label
) AS counted
GROUP BY group_id, name, label, cell_count, value_count
