{% extends "patterns/mining.sql" %}

{% block baskets %}
{% if search.must_contain %}
-- Only baskets with the required items matter, and those items need no searching.
baskets AS (
    SELECT
        group_id,
        CASE WHEN anchored THEN list_filter(codes, lambda code: NOT list_contains(required_codes, code)) END AS codes,
        anchored
    FROM coded, (SELECT list(code) AS required_codes FROM items WHERE required)
),
{% else %}
{{ super() -}}
{% endif %}
{% endblock %}

{% block is_searched %}NOT required{% endblock %}

{% block columns %}
    CAST(result.items AS {{ baskets.element.type }}[]) AS items,
    len(result.items) AS length,
    result.count AS count,
    result.support AS support
{% endblock %}
