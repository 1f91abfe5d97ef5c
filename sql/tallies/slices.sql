{% from "fragments/values.sql" import finite %}
{# Per group of `numbers`: the values of x1 in slices, none of which reaches across an edge of `bins` equal widths.
   A value so near an edge that its relative `rounding` matters is a slice of its own, and so are NULL, NaN and each infinity. #}
SELECT group_id, min(x1) AS minimum, max(x1) AS maximum, count(*) AS count, favg(x1) AS mean
FROM (
    SELECT numbers.group_id, x1, slack, (x1 - low) * density AS place
    FROM numbers JOIN (
        SELECT
            group_id,
            low,
            {{ bins }} / nullif(high - low, 0) AS density,
            {{ rounding | literal }} * {{ bins }} * (greatest(abs(low), abs(high)) / nullif(high - low, 0)) AS slack
        FROM (
            SELECT group_id, min(x) AS low, max(x) AS high
            FROM (SELECT group_id, {{ finite("x1") }} AS x FROM numbers) AS finite
            GROUP BY group_id
        ) AS ends
    ) AS scales ON scales.group_id = numbers.group_id
) AS placed
GROUP BY group_id, floor(place), CASE WHEN abs(place - floor(place) - 0.5e0) < 0.5e0 - slack THEN NULL ELSE x1 END
