{# Per group and pair of `pair_cells`: the `Measures` of its table, in one row however many cells that has. #}
{% set pair = "PARTITION BY group_id, i, j" %}
SELECT
    group_id, i, j,
    max(n) AS n,
    count(CASE WHEN x_turn = 1 THEN x END) AS height,
    count(CASE WHEN y_turn = 1 THEN y END) AS width,
    sum((observed - x_total * y_total / n) * (observed - x_total * y_total / n) / (x_total * y_total / n))
        + CAST(CAST(CAST(max(n) AS BIGINT) AS HUGEINT) * CAST(max(n) AS BIGINT) - sum(CAST(CAST(x_total AS BIGINT) AS HUGEINT) * CAST(y_total AS BIGINT)) AS DOUBLE) / max(n) AS statistic,
    min(x_total) AS least_x,
    min(y_total) AS least_y
FROM (
    SELECT
        *,
        {% for name, side in {"n": "", "x_total": ", x", "y_total": ", y"}.items() %}
        nullif(CAST(sum(observed) OVER ({{ pair }}{{ side }}) AS DOUBLE), 0) AS {{ name }},
        {% endfor %}
        row_number() OVER ({{ pair }}, x ORDER BY x) AS x_turn,
        row_number() OVER ({{ pair }}, y ORDER BY y) AS y_turn
    FROM pair_cells
) AS margins
GROUP BY group_id, i, j
