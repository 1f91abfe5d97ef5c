{% from "fragments/values.sql" import stacked %}
{# Per group and column of `categories`, its table of values against `label`, without the values. Cells that agree in
   their label, their own count and their value's count are one row, so even an identifier gives few. #}
SELECT group_id, name, label, cell_count, value_count, CAST(sum(cell_count) AS BIGINT) AS row_count
FROM (
    SELECT *, CAST(sum(cell_count) OVER (PARTITION BY group_id, name, x) AS BIGINT) AS value_count
    FROM (
{% if by_grouping_sets %}
        SELECT
            group_id,
            CASE{% for name in names %} WHEN {{ name }} IS NOT NULL THEN '{{ name }}'{% endfor %} END AS name,
            coalesce({{ names | join(", ") }}) AS x,
            label,
            count(*) AS cell_count
        FROM categories
        GROUP BY GROUPING SETS ({% for name in names %}(group_id, label, {{ name }}){{ ", " if not loop.last }}{% endfor %})
{% else %}
        SELECT group_id, name, x, label, count(*) AS cell_count
        FROM {{ stacked("categories", names, "group_id, label") }} AS stacked
        GROUP BY group_id, name, x, label
{% endif %}
    ) AS cells
    WHERE x IS NOT NULL AND label IS NOT NULL
) AS counted
GROUP BY group_id, name, label, cell_count, value_count
