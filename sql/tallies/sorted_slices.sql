{% from "fragments/values.sql" import stacked %}
{# For each of `slice_requests`, which names a group and a column of `feed`: the values in its `spans` (start, end,
   start...) in slices, by class. A slice begins at each of the values `cuts`, at each of the ranks `marks`, at every
   `stride`th rank, and at each of the first `singles` different values. Equal values that reach across such a rank are
   a slice of their own. With a `share`, it reads a sample. #}
{% set label = ", label" if has_classes else "" %}
WITH drawn AS NOT MATERIALIZED (SELECT * FROM {{ feed }}{{ " WHERE random() < " ~ share | literal if share }}),
counted AS (
    SELECT request{{ label }}, x, count(*) AS copies
    FROM {{ stacked("drawn", names, "group_id" ~ label) }} AS cells LEFT JOIN slice_requests USING (group_id, name)
    WHERE CASE WHEN cuts_reached(x, spans) % 2 = 1 THEN x <= CAST('inf' AS DOUBLE) END
    GROUP BY request, x{{ label }}
),
ranked AS (
    SELECT
        request{{ label }}, x, copies,
        CAST(sum(copies) OVER (PARTITION BY request ORDER BY x) AS BIGINT) - 1 AS last_rank,
        {{ "CAST(sum(copies) OVER (PARTITION BY request, x) AS BIGINT)" if has_classes else "copies" }} - 1 AS others,
        dense_rank() OVER (PARTITION BY request ORDER BY x) AS place
    FROM counted
),
placed AS (
    SELECT
        request{{ label }}, x, copies,
        {# Each term grows with x, so the sum changes wherever one does. #}
        cuts_reached(x, cuts) + least(place, singles)
            + cuts_reached(last_rank, marks) + cuts_reached(last_rank - others, marks)
            + last_rank // stride + (last_rank - others) // stride AS piece
    FROM ranked JOIN slice_requests USING (request)
)
SELECT
    request, piece{{ label }}, min(x) AS low, max(x) AS high, CAST(sum(copies) AS BIGINT) AS count
    {{- ", sum(x * copies) / CAST(sum(copies) AS DOUBLE) AS mean" if has_means }}
FROM placed
GROUP BY request, piece{{ label }}
