{% from "fragments/values.sql" import finite, stacked %}
{# Per group and column of `numbers`: those of mean, variance, minimum and maximum that are `wanted`, of the finite values.
   A column without any has NULLs or no row. #}
{% set aggregates = {"mean": "favg({})", "variance": "var_pop({})", "minimum": "min({})", "maximum": "max({})"} %}
{# An aggregate for each column runs faster than stacking, but many are slow to plan. #}
{% if names | length <= 64 %}
SELECT
    group_id,
    unnest({{ names | list | literal }}) AS name
    {%- for statistic in wanted %},
    unnest([{% for name in names %}{{ aggregates[statistic].format(name) }}{{ ", " if not loop.last }}{% endfor %}]) AS {{ statistic }}
    {%- endfor +%}
FROM (SELECT group_id{% for name in names %}, {{ finite(name) }} AS {{ name }}{% endfor %} FROM numbers) AS finite
GROUP BY group_id
{% else %}
SELECT
    group_id,
    name
    {%- for statistic in wanted %},
    {{ aggregates[statistic].format("x") }} AS {{ statistic }}
    {%- endfor +%}
FROM (SELECT group_id, name, {{ finite("x") }} AS x FROM {{ stacked("numbers", names) }} AS cells) AS finite
GROUP BY group_id, name
{% endif %}
