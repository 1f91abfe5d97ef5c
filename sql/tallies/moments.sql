{% import "dialects/" ~ dialect ~ ".sql" as db %}
{# Per group and column of `numbers`: those of mean, variance, minimum and maximum that are `wanted`, of the finite values. #}
{% set aggregates = {"mean": db.mean("x"), "variance": "var_pop(x)", "minimum": "min(x)", "maximum": "max(x)"} %}
SELECT
    group_id,
    name
    {%- for statistic in wanted %},
    {{ aggregates[statistic] }} AS {{ statistic }}
    {%- endfor +%}
FROM (SELECT group_id, name, {{ db.finite("x") }} AS x FROM {{ db.stacked("numbers", names) }} AS cells) AS finite
GROUP BY group_id, name
