{% from "tallies/bounded.sql" import within %}
{# For PostgreSQL, and each column of `numbers` in `shares`: its least mode and its values at those shares of the order, as text.
   The two aggregates use one sort. #}
{% for name, own in shares.items() %}
{{ "UNION ALL" if not loop.first }}
SELECT '{{ name }}' AS name, CAST(least_mode({{ name }}) AS VARCHAR) AS commonest, texts_at({{ name }}, {{ own | literal }}) AS ranked
FROM numbers
WHERE {{ within(name, bounds[name]) }}
{% endfor %}
