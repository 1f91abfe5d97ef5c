{% from "fragments/values.sql" import finite, number, value %}
SELECT
    {{ prefix }}cluster AS segment,
    avg({% if positive %}CAST(CAST({{ value(target) }} AS VARCHAR) = {{ positive | literal }} AS INTEGER){% else %}{{ finite(number(target)) }}{% endif %}) AS mean
FROM report_segments
GROUP BY 1
