{# For each run, the `count` different points of the highest priority: their weight, over a chance that follows from
   their values. Equal rows have one chance between them, so they are drawn as one, with the weight of all. #}
{% from "points/warehouse/points.sql" import cells, each, measured %}
WITH {{ cells(columns, gaps) }},
different AS NOT MATERIALIZED (
    SELECT group_id, {{ each("x#", axes) }}, count(*) AS copies, chance_of({{ salt }}, {{ each("x#", axes) }}) AS chance
    FROM cells
    GROUP BY group_id, {{ each("x#", axes) }}
),
{{ measured("different", axes, gaps, k, ["copies", "chance", "base"]) }},
weighed AS NOT MATERIALIZED (
    SELECT run, copies, copies * (cost + base) / chance AS priority, {{ each("z#", axes) }} FROM measured
)
SELECT run, copies, priority, [{{ each("z#", axes) }}] AS point
{% if is_alone %}
FROM (SELECT * FROM weighed ORDER BY priority DESC LIMIT {{ count }})
{% else %}
FROM (SELECT *, row_number() OVER (PARTITION BY run ORDER BY priority DESC) AS place FROM weighed)
WHERE place <= {{ count }}
{% endif %}
