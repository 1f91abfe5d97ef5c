{% extends "patterns/mining.sql" %}

{% block columns %}
{% set both, a, c, n = "result.count", "result.antecedent_count", "result.consequent_count", "result.baskets" %}
    CAST(result.antecedent AS {{ baskets.element.type }}[]) AS antecedent,
    CAST(result.consequent AS {{ baskets.element.type }}[]) AS consequent,
    CAST({{ both }} AS BIGINT) AS count,
    {{ both }} / {{ n }} AS support,
    {{ both }} / {{ a }} AS confidence,
    {{ both }} * {{ n }} / ({{ a }} * {{ c }}) AS lift,
    ({{ both }} * {{ n }} - {{ a }} * {{ c }}) / ({{ n }} * {{ n }}) AS leverage,
    CASE
        WHEN {{ both }} < {{ a }} THEN {{ a }} * ({{ n }} - {{ c }}) / ({{ n }} * ({{ a }} - {{ both }}))
        WHEN {{ c }} < {{ n }} THEN CAST('infinity' AS DOUBLE)
    END AS conviction,
    ({{ both }} / {{ a }} + {{ both }} / {{ c }}) / 2 AS kulczynski,
    abs({{ a }} - {{ c }}) / ({{ a }} + {{ c }} - {{ both }}) AS imbalance_ratio,
    result.p_value AS p_value
{% endblock %}
