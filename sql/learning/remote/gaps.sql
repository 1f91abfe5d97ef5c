{% from "fragments/training.sql" import has_value %}
{# Per group of `training`: how many rows have each number and category. #}
SELECT
    group_id,
    [{% for name in numbers + categories %}count(CASE WHEN {{ has_value(problem.features, name) }} THEN 1 END){{ ", " if not loop.last }}{% endfor %}] AS present
FROM training
WHERE target IS NOT NULL
GROUP BY group_id
