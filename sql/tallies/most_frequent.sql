{# Per group and column of `categories`, whose columns have any one type: the least of the most frequent values. #}
SELECT group_id, name, mode
FROM (
    SELECT group_id, name, min(x) AS mode, row_number() OVER (PARTITION BY group_id, name ORDER BY frequency DESC) AS place
    FROM (
{% include "tallies/levels.sql" %}
    ) AS levels
    GROUP BY group_id, name, frequency
) AS ranked
WHERE place = 1
