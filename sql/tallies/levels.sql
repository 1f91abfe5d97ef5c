{% from "fragments/values.sql" import stacked %}
{# Per group and column of `categories`: each value that is not NULL, and how often it occurs. #}
{# Grouping sets are twice as fast as stacking for a few columns, but their cost grows with the square of the width. #}
{% if names | length == 1 %}
SELECT group_id, '{{ names | first }}' AS name, x, frequency
FROM (SELECT group_id, {{ names | first }} AS x, count(*) AS frequency FROM categories GROUP BY group_id, {{ names | first }}) AS counted
WHERE x IS NOT NULL
{% elif names | length <= 8 %}
SELECT group_id, name, x, frequency
FROM (
    SELECT
        group_id,
        CASE{% for name in names %} WHEN {{ name }} IS NOT NULL THEN '{{ name }}'{% endfor %} END AS name,
        coalesce({{ names | join(", ") }}) AS x,
        count(*) AS frequency
    FROM categories
    GROUP BY GROUPING SETS ({% for name in names %}(group_id, {{ name }}){{ ", " if not loop.last }}{% endfor %})
) AS counted
WHERE x IS NOT NULL
{% else %}
SELECT group_id, name, x, count(*) AS frequency FROM {{ stacked("categories", names) }} AS cells GROUP BY group_id, name, x
{% endif %}
