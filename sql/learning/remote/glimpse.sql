{% from "fragments/training.sql" import levels %}
{% from "fragments/values.sql" import stacked %}
{# Of the first rows of `training`, for each of `numbers` and `texts`: how many values it has, how many different ones,
   and a number's mean and ends. Under the name 'cells', the same for the combinations of group and texts. #}
WITH first_rows AS (SELECT {{ (["group_id"] + numbers + texts) | join(", ") }} FROM training WHERE target IS NOT NULL LIMIT {{ rows }})
{%- if texts %},
{{ levels("first_rows", texts, condition="true") }}
{%- endif +%}
SELECT
    'cells' AS name, CAST(sum(n) AS BIGINT) AS present, count(*) AS different,
    CAST(0 AS DOUBLE) AS mean, CAST(0 AS DOUBLE) AS low, CAST(0 AS DOUBLE) AS high
FROM (SELECT count(*) AS n FROM first_rows GROUP BY {{ (["group_id"] + texts) | join(", ") }}) AS combinations
{% if texts %}
UNION ALL SELECT name, count(*), count(DISTINCT x), 0, 0, 0 FROM levels GROUP BY name
{% endif %}
{% if numbers %}
UNION ALL SELECT name, count(*), count(DISTINCT x), favg(x), min(x), max(x)
FROM {{ stacked("first_rows", numbers) }} AS cells WHERE isfinite(x) GROUP BY name
{% endif %}
