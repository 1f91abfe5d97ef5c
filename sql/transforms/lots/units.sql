{# How many units each cell has won. #}
{% from "transforms/lots/drawn.sql" import lots %}
SELECT __dbmine_cell AS cell, count(*) AS size
FROM (SELECT DISTINCT __dbmine_cell, __dbmine_lot FROM {{ lots(urn, "grouped", "", false) }})
GROUP BY __dbmine_cell
