{# Numbers the rows, has Python make a list from them, and lets each row pick its entries. #}
WITH __dbmine_numbered AS {{ "NOT " if source.stable }}MATERIALIZED (
    SELECT *, row_number() OVER () AS __dbmine_position FROM {{ source.sql }}
),
__dbmine_fed AS NOT MATERIALIZED (
    SELECT
        __dbmine_position - 1 AS position
        {%- for name, expression in fed.items() %},
        {{ expression }} AS {{ name }}
        {%- endfor +%}
    FROM __dbmine_numbered
),
__dbmine_found(__dbmine_entries) AS (
{{ entries }}
)
SELECT
    {% for name, expression in outputs.items() %}
    {{ expression }}{{ " AS " ~ name | identifier if expression != name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% if copies %}
FROM (SELECT * EXCLUDE (__dbmine_entries), unnest(range({{ copies }})) AS __dbmine_copy FROM __dbmine_numbered, __dbmine_found)
{% else %}
FROM __dbmine_numbered, __dbmine_found
{% endif %}
