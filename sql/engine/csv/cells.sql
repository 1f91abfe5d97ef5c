{# Every cell as trimmed text, without the blank rows and repeated headers that exports leave. #}
{% for layout, paths in parts %}
{% set is_surveyed = layout.rows is not none %}
{% if not loop.first %}
UNION ALL BY NAME
{% endif %}
FROM (
    SELECT trim(COLUMNS(*), {{ " \t\u00a0\u202f" | literal }})
    FROM read_csv(
        {{ paths | literal }}, auto_detect := false, hive_partitioning := false, header := false,
        skip := {{ layout.skip }}, delim := {{ layout.delimiter | literal }}, quote := '"', escape := '"',
        encoding := {{ layout.encoding | literal }},{{ " strict_mode := false, ignore_errors := true," if is_surveyed }}
        columns := {{ dict.fromkeys(layout.names, "VARCHAR") | literal }})
)
{% if layout.names | length > 1 or is_surveyed %}
{% set all = layout.names | map("identifier") | list %}
WHERE CASE
    WHEN coalesce({{ all[0] }}, '') NOT IN ('', {{ layout.header[0] | literal }}) THEN true
    ELSE concat({{ all | join(", ") }}) NOT IN ('', {{ layout.repeated_header | literal }})
END
{% endif %}
{% if has_footer %}
QUALIFY row_number() OVER () <= {{ layout.rows }}
{% endif %}
{% endfor %}
