{% for name, reader in ctes.items() %}
{{ "WITH " if loop.first }}{{ name }} AS NOT MATERIALIZED (
    {{ reader }}
){{ "," if not loop.last }}
{% endfor %}
{% if ctes %}
FROM (
{{ sql }}
)
{% else %}
{{ sql }}
{% endif %}
