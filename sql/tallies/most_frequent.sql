{% import "dialects/" ~ dialect ~ ".sql" as db %}
{# Per group and column of `alike`, whose columns have one type: the least of the most frequent values. #}
SELECT group_id, name, mode
FROM (
    SELECT group_id, name, min(x) AS mode, row_number() OVER (PARTITION BY group_id, name ORDER BY frequency DESC) AS place
    FROM (
        SELECT group_id, name, x, count(*) AS frequency FROM {{ db.stacked("alike", names) }} AS cells GROUP BY group_id, name, x
    ) AS counted
    GROUP BY group_id, name, frequency
) AS ranked
WHERE place = 1
