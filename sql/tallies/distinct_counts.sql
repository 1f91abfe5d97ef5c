{% from "tallies/bounded.sql" import within %}
{# How many different values each of the columns `names` has in the first `rows` of `numbers`.
   Without `rows`, a row for each column of `bounds` with the `size` of all its finite ones, so that each gets a core. #}
{% if rows %}
SELECT count(*) AS row_count{% for name in names %}, count(DISTINCT {{ name }}) AS {{ name }}{% endfor +%}
FROM (SELECT * FROM numbers LIMIT {{ rows }}) AS first_rows
{% else %}
{% for name, bound in bounds.items() %}
{{ "UNION ALL" if not loop.first }}
SELECT '{{ name }}' AS name, count(DISTINCT {{ name }}) AS size FROM numbers WHERE {{ within(name, bound) }}
{% endfor %}
{% endif %}
