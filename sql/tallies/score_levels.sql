{# Per group of `scores`: the weight of the positive and of the negative rows at each score, or with `is_summary` only the AUC. #}
{% set is_positive = "actual = CAST(%s AS %s)" % (positive | literal, actual_type) %}
{% set weight = "weight" if is_weighted else "1" %}
WITH levels AS (
    SELECT
        group_id,
        score,
        CAST(sum(CASE WHEN {{ is_positive }} THEN {{ weight }} ELSE 0 END) AS DOUBLE) AS positives,
        CAST(sum(CASE WHEN {{ is_positive }} THEN 0 ELSE {{ weight }} END) AS DOUBLE) AS negatives
    FROM scores
    GROUP BY group_id, score
    ORDER BY group_id ASC NULLS LAST, score DESC NULLS FIRST {#- else PostgreSQL hashes on disk first, and then sorts all the same +#}
)
{% if is_summary %}
SELECT group_id, sum(negatives * above) / nullif(sum(negatives), 0) / nullif(sum(positives), 0) AS auc
FROM (
    SELECT
        group_id,
        positives,
        {# As shares, since products of very large or small weights would leave the range of a double. #}
        negatives{{ " / nullif(sum(negatives) OVER (PARTITION BY group_id), 0)" if is_weighted }} AS negatives,
        sum(positives) OVER (PARTITION BY group_id ORDER BY score DESC NULLS FIRST ROWS UNBOUNDED PRECEDING) - positives * 5e-1 AS above
    FROM levels
) AS running
GROUP BY group_id
{% else %}
{# Of too many points, only a row that has their number is sent. #}
SELECT group_id, score, positives, negatives, CASE WHEN points > {{ most_points }} THEN points END AS excess
FROM (SELECT *, count(*) OVER () AS points, min(score) OVER () AS lowest FROM levels) AS counted
WHERE points <= {{ most_points }} OR score = lowest
{% endif %}
