{# Per group and class of `training`: its rows, their weight, and the range of each of the columns `counters`.
   Rows without a target are counted apart. #}
SELECT
    group_id,
    CAST({{ "target" if has_classes else "NULL" }} AS VARCHAR) AS label,
    target IS NOT NULL AS is_usable,
    count(*) AS row_count,
    CAST({{ "sum(weight)" if is_weighted else "count(*)" }} AS DOUBLE) AS weight
    {%- for name in counters %},
    min({{ name }}) AS least_{{ name }}, max({{ name }}) AS greatest_{{ name }}
    {%- endfor +%}
FROM training
GROUP BY group_id, {{ "target" if has_classes else "target IS NOT NULL" }}
