{# Numbers the rows, has Python make a list from them, and lets each row pick its entries. #}
{% include "transforms/numbered.sql" %}
, __dbmine_found(__dbmine_entries) AS (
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
