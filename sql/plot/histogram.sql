{# The finite values of x0 in bins of a `width` from `start`. The last bin is closed. #}
{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, [column]) }}
SELECT CAST(least(floor(round((x0 - {{ start | literal }}) / {{ width | literal }}, 9)), {{ last }}) AS INTEGER) AS bin, count(*) AS count
FROM picked
WHERE x0 IS NOT NULL
GROUP BY bin
ORDER BY bin ASC
