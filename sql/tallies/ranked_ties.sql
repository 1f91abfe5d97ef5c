{% from "fragments/values.sql" import stacked %}
{% from "tallies/bounded.sql" import within %}
{# As ties.sql, for the finite values of the columns of `numbers`, so one sort gives all that needs their order. A value that holds
   one of the three ranks in its turn's table `marks_0`..., or the next, has a row of its own, with the rank that it `stops` before.
   Without groups, so have the `listed` least values.
   Each of `turns` is a scan, for columns with the same entry in `bounds`. Constants stay out of the sorts. #}
{% for names in turns %}
{% set keys = (["group_id"] if is_grouped else []) + (["name"] if names[1:] else []) %}
{% set leading = keys | join(", ") ~ (", " if keys else "") %}
{{ "UNION ALL" if not loop.first }}
SELECT
    {{ "group_id" if is_grouped else "0 AS group_id" }}, {{ "name" if names[1:] else "'%s' AS name" % names[0] }}, frequency, stops,
    count(*) AS size, CAST(min(x) AS VARCHAR) AS low, CAST(max(x) AS VARCHAR) AS high
FROM (
    SELECT
        {% for key in keys %}ranked.{{ key }}, {% endfor %}x, frequency,
        CASE WHEN {{ "place <= %d OR " % listed if not is_grouped }}{% for mark in ("mark_1", "mark_2", "mark_3") %}(stops - frequency <= {{ mark }} + 1 AND stops > {{ mark }}){{ " OR " if not loop.last }}{% endfor %} THEN stops END AS stops
    FROM (
        SELECT
            {{ leading }}x, frequency,
            {% set ascending = "OVER (%s ORDER BY x ROWS UNBOUNDED PRECEDING)" % ("PARTITION BY " ~ keys | join(", ") if keys else "") %}
            row_number() {{ ascending }} AS place,
            sum(frequency) {{ ascending }} AS stops
        FROM (
            SELECT {{ leading }}x, CAST(count(*) AS DOUBLE) AS frequency
            FROM {{ stacked("numbers", names) if names[1:] else "(SELECT group_id, %s AS x FROM numbers)" % names[0] }} AS cells
            WHERE {{ within("x", bounds[names[0]]) }}
            GROUP BY {{ leading }}x
        ) AS levels
    ) AS ranked
    JOIN marks_{{ loop.index0 }} AS marks ON {% for key in keys %}marks.{{ key }} = ranked.{{ key }} AND {% endfor %}true
) AS marked
GROUP BY {{ leading }}frequency, stops
{% endfor %}
