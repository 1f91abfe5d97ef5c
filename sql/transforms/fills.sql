{# Runs here, so that a warehouse gets each gap's fill as the text of a value that is known to fit its column. #}
{% set keys %}{% for column in groups %}key_{{ loop.index }}, {% endfor %}{% endset %}
SELECT {{ keys }}position, CASE position
    {% for fill in fills %}
    WHEN {{ loop.index }} THEN CAST({{ fill }} AS VARCHAR)
    {% endfor %}
END AS fill
FROM (
{{ statistics }}
) AS statistics({{ keys }}position, center, mode)
