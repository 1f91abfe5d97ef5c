{% extends "transforms/numbered.sql" %}

{% block query %}
SELECT
    {% for column in groups %}
    kept.key_{{ loop.index }} AS {{ column.sql }},
    {% endfor %}
    {{ names | literal ~ "[kept.series + 1] AS column_name" if names else "kept.series AS row_index" }}
    {%- for term in terms %},
    kept.{{ term | identifier }}
    {%- endfor +%}
FROM (
{{ kept }}
) AS kept
{% endblock %}
