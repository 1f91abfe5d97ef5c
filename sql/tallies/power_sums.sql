{# Per group of `numbers` and column of `bounds`, of the finite values: how many lie outside `lower` to `upper`, how many equal `mode`,
   and the sums of the first three powers of their deviations from `median`. Those are in `outlines`, by group.
   Floats are scaled, and count as 0 below `tiny`, as PostgreSQL raises an error where a product vanishes.
   The integers `far_apart` may differ by more than 64 bits hold. #}
SELECT
    group_id
    {%- for name in bounds %},
    count(*) FILTER (WHERE outside_{{ name }}) AS outliers_{{ name }},
    count(*) FILTER (WHERE is_mode_{{ name }}) AS modes_{{ name }},
    sum({{ name }}) AS first_{{ name }},
    sum({{ name }} * {{ name }}) AS second_{{ name }},
    sum({{ name }} * {{ name }} * {{ name }}) AS third_{{ name }}
    {%- endfor +%}
FROM (
    SELECT
        group_id
        {%- for name, bound in bounds.items() %},
        {% set is_finite = "abs(%s) < %s" % (name, bound | literal) if bound else "true" %}
        ({{ name }} < lower_{{ name }} OR {{ name }} > upper_{{ name }}) AND {{ is_finite }} AS outside_{{ name }},
        {{ name }} = mode_{{ name }} AS is_mode_{{ name }},
        CASE WHEN {{ is_finite }} THEN
        {%- if bound is float %} CASE WHEN abs({{ name }}) > tiny_{{ name }} THEN {{ name }} * scale_{{ name }} ELSE 0e0 END - median_{{ name }}
        {%- else %} CAST({{ "CAST(%s AS HUGEINT)" % name if name in far_apart else name }} - median_{{ name }} AS DOUBLE)
        {%- endif %} END AS {{ name }}
        {%- endfor +%}
    FROM numbers JOIN outlines USING (group_id)
    OFFSET computed_once()
) AS deviations
GROUP BY group_id
