{% from "fragments/values.sql" import finite %}
{# Per group and class of `training`, for each column of `numbers`: a rough centre, and of its finite values the
   weight, and the weighted sum and sum of squares about that centre. The shift keeps an offset from cancelling digits. #}
{% set w = "weight * " if is_weighted else "" %}
{% macro each(pattern) %}
unnest([{% for name in numbers %}{{ pattern.format(name) }}{{ ", " if not loop.last }}{% endfor %}])
{%- endmacro %}
WITH centers AS (
    SELECT {% for name in numbers %}coalesce(min({{ finite(name) }}), 0) AS center_{{ name }}{{ ", " if not loop.last }}{% endfor +%}
    FROM (SELECT * FROM training LIMIT 1000) AS first_rows
),
shifted AS (
    SELECT
        group_id, target{{ ", weight" if is_weighted }}
        {%- for name in numbers %}, {{ finite(name) }} - center_{{ name }} AS {{ name }}{% endfor +%}
    FROM training, centers
),
sums AS (
    SELECT
        group_id, target
        {%- for name in numbers %},
        {{ "sum(CASE WHEN %s IS NOT NULL THEN weight END)" % name if is_weighted else "count(%s)" % name }} AS weight_{{ name }},
        sum({{ w }}{{ name }}) AS shifted_{{ name }},
        sum({{ w }}{{ name }} * {{ name }}) AS squares_{{ name }}
        {%- endfor +%}
    FROM shifted
    GROUP BY group_id, target
)
SELECT group_id, name, label, center, CAST(weight AS DOUBLE) AS weight, shifted, squares
FROM (
    SELECT
        group_id,
        CAST(target AS VARCHAR) AS label,
        {{ each("'{}'") }} AS name,
        {% for figure in ("center", "weight", "shifted", "squares") %}
        {{ each(figure ~ "_{}") }} AS {{ figure }}{{ "," if not loop.last }}
        {% endfor %}
    FROM sums, centers
) AS stacked
WHERE label IS NOT NULL AND weight > 0
