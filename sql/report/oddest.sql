SELECT {{ prefix }}row AS name, {{ prefix }}outlier_score AS score, {{ prefix }}reason AS reason, count(*) OVER () AS flagged
FROM report_odd
WHERE {{ prefix }}is_outlier
ORDER BY 2 DESC, 1 ASC
LIMIT {{ most }}
