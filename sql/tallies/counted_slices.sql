{% from "fragments/values.sql" import stacked %}
{# For each of `slice_requests`, which names a group and a column of `feed`: the values in its `spans` (start, end,
   start...), by class and between its `cuts`. NaN sorts above infinity. #}
{% set label = ", label" if has_classes else "" %}
SELECT request, piece{{ label }}, min(x) AS low, max(x) AS high, count(*) AS count{{ ", favg(x) AS mean" if has_means }}
FROM (
    SELECT request, cuts_reached(x, cuts) AS piece{{ label }}, x
    FROM {{ stacked(feed, names, "group_id" ~ label) }} AS cells LEFT JOIN slice_requests USING (group_id, name)
    {# For an inner join PostgreSQL expects few rows, and would sort them all. #}
    WHERE CASE WHEN cuts_reached(x, spans) % 2 = 1 THEN x <= CAST('inf' AS DOUBLE) END
) AS placed
GROUP BY request, piece{{ label }}
