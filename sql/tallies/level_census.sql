{# Per group of `training`, column of `categories`, level and class: its rows and their weight. #}
{# Each grouping set carries all the columns of its statement, so a statement takes only a few. #}
{% set kept = "group_id, target" if has_classes else "group_id" %}
SELECT group_id, name, level, label, row_count, weight
FROM (
{% for names in categories | batch(4) %}
    {{ "UNION ALL " if not loop.first }}SELECT
        group_id,
        CASE{% for name in names %} WHEN {{ name }} IS NOT NULL THEN '{{ name }}'{% endfor %} END AS name,
        coalesce({% for name in names %}CAST({{ name }} AS VARCHAR){{ ", " if not loop.last }}{% endfor %}) AS level,
        CAST({{ "target" if has_classes else "NULL" }} AS VARCHAR) AS label,
        count(*) AS row_count,
        CAST({{ "sum(weight)" if is_weighted else "count(*)" }} AS DOUBLE) AS weight
    FROM training
    WHERE target IS NOT NULL
    GROUP BY GROUPING SETS ({% for name in names %}({{ kept }}, {{ name }}){{ ", " if not loop.last }}{% endfor %})
{% endfor %}
) AS cells
WHERE level IS NOT NULL
