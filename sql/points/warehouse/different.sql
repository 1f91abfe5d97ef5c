{# How many different values each column has in all groups together. #}
{% from "points/warehouse/points.sql" import cells, each %}
WITH {{ cells(columns, ()) }}
SELECT {{ each("count(DISTINCT x#) AS count_#", range(1, columns | length + 1)) }} FROM cells
