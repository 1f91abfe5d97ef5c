{% from "fragments/values.sql" import finite, stacked %}
{# Per group and column of `numbers`: the mean absolute deviation of the finite values from the mean in `moments`. #}
SELECT cells.group_id, cells.name, avg(abs({{ finite("x") }} - moments.mean)) AS deviation
FROM {{ stacked("numbers", names) }} AS cells
JOIN moments ON moments.group_id = cells.group_id AND moments.name = cells.name
GROUP BY cells.group_id, cells.name
