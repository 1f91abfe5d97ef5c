{% from "fragments/values.sql" import value %}
{% if basket and item.kind != "list" %}
SELECT DISTINCT {{ basket.sql }} AS basket, {{ value(item) if item.is_float else item.sql }} AS item FROM {{ rows }} WHERE {{ value(basket) }} IS NOT NULL
{% else %}
SELECT DISTINCT basket, unnest(if(len(items) > 0, items, [NULL])) AS item
FROM (SELECT {{ basket.sql if basket else "row_number() OVER ()" }} AS basket, {{ item.sql }} AS items FROM {{ rows }})
WHERE basket IS NOT NULL
{% endif %}
