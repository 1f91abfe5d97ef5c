{# Per group of `numbers`: its `row_count`, and for each column of `bounds` how many values are finite, and how many lie
   below and above those. A column's bound stands for infinity, or is None if it has none. #}
SELECT
    group_id,
    count(*) AS row_count
    {%- for name, bound in bounds.items() %},
    {% if bound %}
    count(CASE WHEN abs({{ name }}) < {{ bound | literal }} THEN 1 END) AS count_{{ name }},
    count(CASE WHEN {{ name }} = {{ (-bound) | literal }} THEN 1 END) AS below_{{ name }},
    count(CASE WHEN {{ name }} = {{ bound | literal }} THEN 1 END) AS above_{{ name }}
    {%- else %}
    count({{ name }}) AS count_{{ name }}
    {%- endif %}
    {%- endfor +%}
FROM numbers
GROUP BY group_id
