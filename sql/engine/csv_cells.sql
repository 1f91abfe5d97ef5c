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
WHERE
    ({% for name in layout.names %}{{ " OR " if not loop.first }}{{ name | identifier }} <> ''{% endfor %})
    AND ({% for name in layout.names %}{{ " OR " if not loop.first }}coalesce({{ name | identifier }}, '') <> {{ layout.header[loop.index0] | literal }}{% endfor %})
{% endif %}
{% endfor %}
