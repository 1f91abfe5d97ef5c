{# Per column, the positions of the formats that its first lines rule out. #}
SELECT __dbmine_name, list_distinct(flatten(list([
    {% for format in formats %}
    CASE WHEN {{ format.present("__dbmine_cell") }} AND NOT ({{ format.fits("__dbmine_cell") }}) THEN {{ loop.index0 }} END,
    {% endfor %}
])))
FROM (
    SELECT DISTINCT * FROM (UNPIVOT (FROM ({{ cells }}) LIMIT {{ lines }}) ON COLUMNS(*) INTO NAME __dbmine_name VALUE __dbmine_cell)
)
GROUP BY __dbmine_name
