{% import "dialects/" ~ dialect ~ ".sql" as db %}
{# Per group and column of `numbers`: the mean absolute deviation of the finite values from the mean in `moments`. #}
SELECT cells.group_id, cells.name, avg(abs({{ db.finite("x") }} - moments.mean)) AS deviation
FROM {{ db.stacked("numbers", names) }} AS cells
JOIN moments ON moments.group_id = cells.group_id AND moments.name = cells.name
GROUP BY cells.group_id, cells.name
