{% extends "engine/run.sql" %}
{% from "statistics/cells.sql" import exact_numbers, levels, readable %}

{# These columns, with NULL and NaN as one value. #}
{% macro alike(columns) %}
{% for column in columns %}{{ "coalesce(%s, 'nan')" % column.sql if column.is_float else column.sql }}{{ ", " if not loop.last }}{% endfor %}
{% endmacro %}

{% block prepare %}
{{ exact_numbers(cells, hash_text=true) -}}
{{ levels(cells) }},
{% include "statistics/spellings.sql" %}
-- Only rows that share the hash of some columns are compared in full.
repeated_rows AS (
    SELECT __dbmine_group AS group_id, left(CAST(record AS VARCHAR), 200) AS x, count(*) AS frequency
    FROM (
        SELECT __dbmine_group, row({{ alike(run.reads) }}) AS record
        FROM grouped
        WHERE hash({{ alike(hashed) }}) IN (SELECT hash({{ alike(hashed) }}) FROM grouped GROUP BY 1 HAVING count(*) > 1)
    )
    GROUP BY __dbmine_group, record
    HAVING count(*) > 1
),
text_findings AS (
    SELECT
        group_id,
        name,
        finding,
        CAST(sum(faults) AS BIGINT) AS count,
        arg_min(x, (-faults, x), {{ examples }}) AS examples,
        arg_min(meant, (-faults, x)) AS meant
    FROM (
        SELECT group_id, '' AS name, 'duplicate_rows' AS finding, x, frequency - 1 AS faults, '' AS meant FROM repeated_rows
        {% if unique %}
        UNION ALL
        SELECT group_id, name, 'not_unique', x, frequency - 1, '' FROM levels WHERE frequency > 1 AND name IN {{ unique | literal }}
        {% endif %}
        UNION ALL
        SELECT group_id, name, 'disguised_missing', x, frequency, '' FROM markers
        UNION ALL
        SELECT group_id, name, 'variant_spelling', x, frequency, meant FROM variants
    )
    GROUP BY group_id, name, finding
),
{% endblock %}

{% block columns %}
    result.column_name,
    result.finding,
    result.count,
    list_transform(result.examples, lambda __dbmine_example: {{ readable("__dbmine_example", cells) }}) AS examples,
    result.detail
{% endblock %}
