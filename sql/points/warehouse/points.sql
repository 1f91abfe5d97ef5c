{# What the tallies of points in a warehouse share. #}
{% from "fragments/values.sql" import number, present_number %}

{# The pattern for each of `places`, which stands in it as #. #}
{% macro each(pattern, places, between=", ") %}
{% for place in places %}{{ pattern.replace("#", place | string) }}{{ between if not loop.last }}{% endfor %}
{% endmacro %}

{# The CTE `cells`: `group_id`, and the columns as x1, x2... with NULL for a gap. Only those in `gaps` may have one. #}
{% macro cells(columns, gaps) %}
cells AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- for column in columns %},
        {{ present_number(column) if loop.index in gaps else number(column) }} AS x{{ loop.index }}
        {%- endfor +%}
    FROM grouped
)
{%- endmacro %}

{# The CTE `measured`: each point of `rows`, scaled as z1, z2..., once for each of its group's `runs`. It has its `cost`
   at the nearest of that run's k `centres`, and that centre's `label`, from 1. Of equally near ones it is the first.
   The centres are joined and not written in, so that Spark compiles one program for all rounds. #}
{% macro measured(rows, axes, gaps, k, kept=()) %}
{% set carried %}run, centres, {{ each("z#", axes) }}{% for name in kept %}, {{ name }}{% endfor %}{% endset %}
scaled AS NOT MATERIALIZED (
    SELECT
        run, centres, {% for name in kept %}{{ name }}, {% endfor +%}
        {{ each("(x# - list_extract(shifts, #)) / list_extract(spreads, #) AS z#", axes) }}
    FROM {{ rows }} JOIN runs ON runs.group_id = {{ rows }}.group_id
    {% if gaps | length == axes | length %}
    WHERE coalesce({{ each("x#", axes) }}) IS NOT NULL
    {% endif %}
    OFFSET computed_once()
),
costed AS NOT MATERIALIZED (
    SELECT
        {{ carried }}
        {%- for centre in range(k) %},
        {% for batch in axes | batch(24) %}{{ " + " if not loop.first }}compiled_apart(
            {%- for axis in batch %}
            {%- set square = "power(z%d - list_extract(centres, %d), 2)" % (axis, centre * axes | length + axis) %}
            {{- " + " if not loop.first }}{{ "coalesce(%s, 0)" % square if axis in gaps else square }}
            {%- endfor %}){% endfor %} AS cost_{{ centre }}
        {%- endfor +%}
    FROM scaled
    OFFSET computed_once()
),
measured AS NOT MATERIALIZED (
    SELECT
        {{ carried }},
        {% set costs = each("cost_#", range(k)) %}
        {% set least = "least(%s)" % costs if k > 1 else costs %}
        {{ least }} AS cost,
        CAST(array_position([{{ costs }}], {{ least }}) AS INTEGER) AS label
    FROM costed
    OFFSET computed_once()
)
{%- endmacro %}

{# The rest of a SELECT that has a row for each run and cluster. By two keys PostgreSQL would expect many, and sort. #}
{% macro by_cluster(k) %}
min(run) AS run, min(label) AS label
FROM (SELECT *, run * {{ k }} + label AS slot FROM measured OFFSET computed_once())
GROUP BY slot
{%- endmacro %}
