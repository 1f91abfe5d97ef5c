{% from "fragments/values.sql" import stacked %}
{# For each of `slice_requests`, which names a group and a column of `feed`: the values between its `cuts`, by class.
   NaN sorts above infinity. #}
{% set label = ", label" if has_classes else "" %}
SELECT request, piece{{ label }}, min(x) AS low, max(x) AS high, count(*) AS count{{ ", favg(x) AS mean" if has_means }}
FROM (
    SELECT request, cuts_reached(x, cuts) AS piece{{ label }}, x
    FROM {{ stacked(feed, names, "group_id" ~ label) }} AS cells LEFT JOIN slice_requests USING (group_id, name)
    {# For an inner join PostgreSQL expects few rows, and would sort them all. #}
    WHERE CASE WHEN request IS NOT NULL THEN x <= CAST('inf' AS DOUBLE) END
) AS placed
GROUP BY request, piece{{ label }}
