{% from "fragments/values.sql" import present_number, value %}
{% if binning %}
WITH binned AS ({{ binning }})
{% endif %}
SELECT column_name, value, {% if has_classes %}CAST(target AS VARCHAR) AS class, count(*) AS count
{%- else %}count(*) AS count, avg(target) AS mean, min(target) AS least, max(target) AS greatest{% endif +%}
FROM (
    SELECT
        unnest({{ columns | map(attribute="name") | list | literal }}) AS column_name,
        unnest([{% for column in columns %}CAST({{ column.sql }} AS VARCHAR){{ ", " if not loop.last }}{% endfor %}]) AS value,
        {{ value(target) if has_classes else present_number(target) }} AS target
    FROM {{ "binned" if binning else rows }}
)
WHERE {{ "target IS NOT NULL" if has_classes else "isfinite(target)" }}
GROUP BY ALL
ORDER BY column_name ASC, value ASC NULLS LAST
