{% from "fragments/training.sql" import is_complete %}
{# Per group of `training`, for `count_constants` of dbmine/kernels/regression/rows.py: the `weight` of the complete
   rows with each `small` whole count, and that kernel's three sums over the others.
   ln(y!) is Stirling's series at z = y + 11, less the logarithms of the ten factors between. #}
SELECT
    group_id, small, sum(weight) AS weight,
    sum(CASE WHEN small IS NULL AND y > 0 THEN weight * y * (ln(y) - 1) ELSE 0 END) AS saturated,
    sum(CASE WHEN small IS NULL AND y > 0 THEN weight * (
        (y + 105e-1) * ln(y + 11) - (y + 11) + 9189385332046727e-16
        + (1 / 12e0 - (1 / 360e0 - (1 / 1260e0 - (1 / 1680e0 - 1 / 1188e0 / zz) / zz) / zz) / zz) / (y + 11)
        {%- for factor in range(1, 11) %} - ln(y + {{ factor }}){% endfor +%}
    ) ELSE 0 END) AS factorials,
    count(CASE WHEN y < 0 THEN 1 END) AS negatives
FROM (
    SELECT
        group_id, target AS y, (target + 11) * (target + 11) AS zz,
        CASE WHEN target BETWEEN 0 AND 63 AND target = floor(target) THEN abs(target) END AS small,
        CASE WHEN {{ is_complete(problem.features) }} THEN {{ "weight" if is_weighted else "CAST(1 AS DOUBLE)" }} ELSE 0 END AS weight
    FROM training
    WHERE target IS NOT NULL
    OFFSET computed_once()
) AS fenced
GROUP BY group_id, small
