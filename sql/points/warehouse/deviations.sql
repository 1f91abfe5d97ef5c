{# For each group: the sums of each column's departures from `middles`, in their units, and of their squares. #}
{% from "points/warehouse/points.sql" import cells, each %}
WITH {{ cells(columns, gaps) }}
SELECT group_id, [{{ each("sum(size#)", axes) }}] AS magnitudes, [{{ each("sum(size# * size#)", axes) }}] AS squares
FROM (
    SELECT cells.group_id, {{ each("abs(x# - list_extract(means, #)) * list_extract(factors, #) AS size#", axes) }}
    FROM cells JOIN middles ON middles.group_id = cells.group_id
    OFFSET computed_once()
)
GROUP BY group_id
