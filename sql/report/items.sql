SELECT CAST(item AS VARCHAR) AS item, count(*) AS count, count(*) OVER () AS items
FROM report_entries
WHERE item IS NOT NULL
GROUP BY 1
ORDER BY 2 DESC, 1 ASC
LIMIT {{ most }}
