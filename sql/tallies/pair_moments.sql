{# Per group of `squarable`: its `row_count`, and lists with an entry for each of `pairs`, over the rows that have both sides.
   A side (i, j) is column i, from 0, in the rows that have column j: less its value in `centers`, or as its rank. #}
{% set sides = pairs | sum(start=()) | unique | list %}
{% set aggregates = {
    "n": "regr_count", "mean_x": "regr_avgx", "mean_y": "regr_avgy",
    "squares_x": "regr_sxx", "squares_y": "regr_syy", "products": "regr_sxy"} %}
WITH sides AS (
    SELECT
        group_id
        {%- for i, j in sides %},
        {{ "x%d" % (i + 1) if i == j else "CASE WHEN x%d IS NOT NULL THEN x%d END" % (j + 1, i + 1) }}{{ " - center_%d_%d" % (i, j) if is_centered }} AS x_{{ i }}_{{ j }}
        {%- endfor +%}
    FROM squarable{{ " JOIN centers USING (group_id)" if is_centered }}
    OFFSET computed_once()
)
SELECT
    group_id,
    count(*) AS row_count,
    {% for name, aggregate in aggregates.items() %}
    [{% for x, y in pairs %}{{ aggregate }}(x_{{ y | join("_") }}, x_{{ x | join("_") }}){{ ", " if not loop.last }}{% endfor %}] AS {{ name }},
    {% endfor %}
    [{% for x, y in pairs %}{{ "max(abs(x_%d_%d))" % x if x == y and not is_centered else "0e0" }}{{ ", " if not loop.last }}{% endfor %}] AS largest
{% if is_ranked %}
FROM (
    SELECT
        group_id
        {%- for side in sides | map("join", "_") %},
        {% set ascending = "OVER (PARTITION BY group_id ORDER BY x_%s ASC NULLS LAST)" % side %}
        CASE WHEN x_{{ side }} IS NOT NULL THEN CAST(rank() {{ ascending }} + count(*) {{ ascending }} AS DOUBLE) * 5e-1 END AS x_{{ side }}
        {%- endfor +%}
    FROM sides
) AS ranks
{% else %}
FROM sides
{% endif %}
GROUP BY group_id
