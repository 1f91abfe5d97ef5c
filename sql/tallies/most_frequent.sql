{# Per group and column of `categories`, whose columns have any one type: the least of the most frequent values. #}
SELECT group_id, name, low AS mode
FROM (
    SELECT group_id, name, low, row_number() OVER (PARTITION BY group_id, name ORDER BY frequency DESC) AS place
    FROM (
WITH levels AS (
{% include "tallies/levels.sql" %}
)
{% include "tallies/ties.sql" %}
    ) AS ties
) AS ranked
WHERE place = 1
