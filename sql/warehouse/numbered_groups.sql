{# Runs here, so that groups have DuckDB's order whatever the server's locale. #}
{% from "fragments/values.sql" import value %}
SELECT
    CAST(row_number() OVER (ORDER BY
        {%- for column in groups %} {{ value(column, "CAST(key_%d AS %s)" % (loop.index, column.type)) }} ASC NULLS LAST{{ "," if not loop.last }}{% endfor -%}
    ) - 1 AS INTEGER) AS group_id,
    *
FROM {{ keys }}
ORDER BY group_id ASC
