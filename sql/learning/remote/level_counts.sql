{% from "fragments/training.sql" import levels %}
{# For each of the categories `texts` of `training`: how many values it has, and how many different ones. #}
WITH {{ levels("training", texts) }}
SELECT name, CAST(sum(n) AS BIGINT) AS present, count(*) AS different
FROM (SELECT name, count(*) AS n FROM levels GROUP BY name, x) AS counted
GROUP BY name
