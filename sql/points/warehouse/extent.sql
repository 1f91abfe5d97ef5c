{# For each group: its rows, those that are points, and each column's count, sum, least and greatest value. #}
{% from "points/warehouse/points.sql" import cells, each %}
WITH {{ cells(columns, axes) }}
SELECT
    group_id,
    count(*) AS size,
    count(coalesce({{ each("x#", axes) }})) AS points,
    [{{ each("CAST(count(x#) AS DOUBLE)", axes) }}] AS counts,
    [{{ each("sum(x#)", axes) }}] AS sums,
    [{{ each("min(x#)", axes) }}] AS lows,
    [{{ each("max(x#)", axes) }}] AS highs
FROM (SELECT * FROM cells OFFSET computed_once())
GROUP BY group_id
