{# A tree's rows have `node`, `label`, `weight`, the `numbers` as doubles and the `categories` as codes; NULL is missing. #}

{# w * log2(w) #}
{% macro times_log(w, slack) %}
CASE WHEN {{ w }} >= {{ slack | literal }} THEN ({{ w }}) * ln({{ w }}) / ln(CAST(2 AS DOUBLE)) ELSE 0 END
{%- endmacro %}

{# The rows of the nodes in `splits`, each with the `branch` that it takes there, or -1 if it lacks the value. #}
{% macro branched(rows, numbers, categories) %}
SELECT
    {{ rows }}.*,
    coalesce(CASE feature
    {% for name in numbers %}
        WHEN {{ loop.index0 }} THEN CASE WHEN {{ name }} <= threshold THEN 0 WHEN {{ name }} > threshold THEN 1 END
    {% endfor %}
    {% for name in categories %}
        WHEN {{ numbers | length + loop.index0 }} THEN {{ name }}
    {% endfor %}
    END, -1) AS branch
FROM {{ rows }}
JOIN splits ON splits.node = {{ rows }}.node
{%- endmacro %}
