SELECT
    {% for name, value in values.items() %}
    {{ value }} AS {{ name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
FROM (
{{ cells }}
)
