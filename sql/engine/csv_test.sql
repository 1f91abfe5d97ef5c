{# Whether each column has the format paired with it, over the whole file. #}
SELECT
    count(*)
    {% for name, format in pairs %}
    {% set cell = name | identifier %}
    , coalesce(
        bool_and(CASE WHEN {{ format.present(cell) }} THEN {{ format.fits(cell) }} END)
        AND bool_or({{ format.evidence.replace("{}", cell) }}), false)
    {% endfor %}
FROM ({{ cells }})
