{# A warehouse's `training` as a tree's rows at its root. A category's code is its place among its `texts`, which those
   that are `joined` find in a table. #}
{% macro code(name) %}
{% if name in joined %}CAST({{ name }}_codes.code AS INTEGER)
{%- elif texts[name] %}CASE CAST({{ name }} AS VARCHAR){% for text in texts[name] %} WHEN {{ text | literal }} THEN {{ loop.index0 }}{% endfor %} END
{%- else %}CAST(NULL AS INTEGER)
{%- endif %}
{% endmacro %}
SELECT
    0 AS node,
    {{ code("target") }} AS label,
    {{ "weight" if is_weighted else "CAST(1 AS DOUBLE)" }}
    {%- if costs %} * list_extract({{ costs | literal }}, {{ code("target") }} + 1){% endif %} AS weight
    {%- for name in numbers %},
    CASE WHEN isfinite({{ name }}) OR isinf({{ name }}) THEN {{ name }} + 0 END AS {{ name }}
    {%- endfor %}
    {%- for name in categories %},
    {{ code(name) }} AS {{ name }}
    {%- endfor +%}
FROM training
{% for name in joined %}
LEFT JOIN {{ name }}_codes ON {{ name }}_codes.spelling = CAST({{ name }} AS VARCHAR)
{% endfor %}
WHERE target IS NOT NULL
