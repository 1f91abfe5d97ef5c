{# Every cell as trimmed text, without the blank rows and repeated headers that exports leave. #}
{% for layout, paths in files.items() %}
{% if not loop.first %}
UNION ALL BY NAME
{% endif %}
FROM (
    SELECT trim(COLUMNS(*))
    FROM read_csv(
        {{ paths | literal }}, auto_detect := false, hive_partitioning := false, header := true,
        skip := {{ layout.skip }}, delim := {{ layout.delimiter | literal }}, quote := '"', escape := '"',
        columns := {{ dict.fromkeys(layout.names, "VARCHAR") | literal }})
)
{% if layout.names | length > 1 %}
{% set first, rest = layout.names[0] | identifier, layout.names[1:] | map("identifier") | join(", ") %}
WHERE CASE
    WHEN coalesce({{ first }}, '') NOT IN ('', {{ layout.header[0] | literal }}) THEN true
    ELSE concat({{ first }}, {{ rest }}) NOT IN ('', {{ layout.header | join | literal }})
END
{% endif %}
{% endfor %}
