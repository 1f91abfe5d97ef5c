{% extends "engine/run.sql" %}
{% from "statistics/cells.sql" import exact_numbers, levels, readable %}

{% block prepare %}
{{ exact_numbers(cells, hash_text=true) -}}
{{ levels(cells, dialect) -}}
{% include "statistics/spellings.sql" %}
records AS NOT MATERIALIZED (
    SELECT __dbmine_group AS group_id, row(
        {% for column in run.reads %}
        {{ "coalesce(%s, 'nan')" % column.sql if column.is_float else column.sql }}{{ "," if not loop.last }}
        {% endfor %}
    ) AS record
    FROM grouped
),
-- Only rows that share their hash are compared in full.
repeated_rows AS (
    SELECT group_id, left(CAST(record AS VARCHAR), 200) AS x, count(*) AS frequency
    FROM records
    WHERE hash(group_id, record) IN (SELECT hash(group_id, record) AS digest FROM records GROUP BY digest HAVING count(*) > 1)
    GROUP BY group_id, record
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
