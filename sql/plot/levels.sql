{# The commonest values of a column, each with its place in the column's order. #}
{% from "fragments/values.sql" import category, value %}
SELECT
    {{ category(column, "own") }} AS level,
    count,
    row_number() OVER (ORDER BY own ASC NULLS LAST) AS place,
    count(*) OVER () AS levels,
    CAST(sum(count) OVER () AS BIGINT) AS total
FROM (SELECT {{ value(column) }} AS own, count(*) AS count FROM {{ rows }} GROUP BY 1)
ORDER BY count DESC, place ASC
LIMIT {{ most }}
