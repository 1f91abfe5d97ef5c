{% from "fragments/values.sql" import stacked %}
{# As ties.sql, for the finite values of the columns of `numbers`, so one sort gives all that needs their order. A value that holds
   one of the three ranks in its column's `marks`, or the next, has a row of its own, with the rank that it `stops` before.
   Each of `turns` is a scan, for some columns and their bound. Constants stay out of the sorts, which is a third faster. #}
{% for names, bound in turns %}
{% set keys = (["group_id"] if is_grouped else []) + (["name"] if names[1:] else []) %}
{% set leading = keys | join(", ") ~ (", " if keys else "") %}
{% set group_id, name = "ranked.group_id" if is_grouped else "0", "ranked.name" if names[1:] else names[0] | literal %}
{{ "UNION ALL" if not loop.first }}
SELECT
    {{ "group_id" if is_grouped else "0 AS group_id" }}, {{ "name" if names[1:] else name ~ " AS name" }}, frequency, stops,
    count(*) AS size, CAST(min(x) AS VARCHAR) AS low, CAST(max(x) AS VARCHAR) AS high
FROM (
    SELECT
        {% for key in keys %}ranked.{{ key }}, {% endfor %}x, frequency,
        CASE WHEN {% for mark in ("mark_1", "mark_2", "mark_3") %}(stops - frequency <= {{ mark }} + 1 AND stops > {{ mark }}){{ " OR " if not loop.last }}{% endfor %} THEN stops END AS stops
    FROM (
        SELECT
            {{ leading }}x, frequency,
            sum(frequency) OVER ({{ "PARTITION BY " ~ keys | join(", ") if keys }} ORDER BY x ROWS UNBOUNDED PRECEDING) AS stops
        FROM (
            SELECT {{ leading }}x, CAST(count(*) AS DOUBLE) AS frequency
            FROM {{ stacked("numbers", names) if names[1:] else "(SELECT group_id, %s AS x FROM numbers)" % names[0] }} AS cells
            WHERE {{ "x > %s AND x < %s" % ((-bound) | literal, bound | literal) if bound else "x IS NOT NULL" }}
            GROUP BY {{ leading }}x
        ) AS levels
    ) AS ranked
    JOIN marks ON marks.group_id = {{ group_id }} AND marks.name = {{ name }}
) AS marked
GROUP BY {{ leading }}frequency, stops
{% endfor %}
