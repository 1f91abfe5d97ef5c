{% import "fragments/values.sql" as values %}
{# A tree's rows have `node`, `label`, `weight`, the `numbers` as doubles and the `categories` as codes; NULL is missing. #}

{# w * log2(w) #}
{% macro times_log(w, slack) %}
CASE WHEN {{ w }} >= {{ slack | literal }} THEN ({{ w }}) * ln({{ w }}) / ln(CAST(2 AS DOUBLE)) ELSE 0 END
{%- endmacro %}

{# The sum of a term over the classes, whose number stands for {0}. It nests, as parsers limit an expression's depth. #}
{% macro total(term, classes, plus=" + ") %}
{% for labels in range(classes) | batch(32) %}{{ plus if not loop.first }}(
{%- for label in labels %}{{ plus if not loop.first }}{{ term.format(label) }}{% endfor %})
{%- endfor %}
{% endmacro %}

{# The rows of the nodes in `splits`, each with the `branch` that it takes there, or -1 if it lacks the value. #}
{% macro branched(rows, numbers, categories) %}
SELECT
    {{ rows }}.*,
    coalesce(CASE feature
    {% for name in numbers %}
        WHEN {{ loop.index0 }} THEN CASE WHEN {{ name }} <= threshold THEN 0 WHEN {{ name }} > threshold THEN 1 END
    {% endfor %}
    {% for name in categories %}
        WHEN {{ numbers | length + loop.index0 }} THEN {{ name }}
    {% endfor %}
    END, -1) AS branch
FROM {{ rows }}
JOIN splits ON splits.node = {{ rows }}.node
{%- endmacro %}

{# The same rows a level down, with any `more` columns. `routes` leads a branch to its child, and branch -1 to every
   child, each with its share. #}
{% macro descended(rows, numbers, categories, more=[]) %}
SELECT child AS node, label, weight * share AS weight, {{ (numbers + categories + more) | join(", ") }}
FROM (
    {{ branched(rows, numbers, categories) | indent }}
) AS branched
JOIN routes ON routes.node = branched.node AND routes.branch = branched.branch
{%- endmacro %}

{# Groups the values `x` so that a statement holds only those above `bounds[0]` and up to `bounds[1]`, and one more on
   either side. Either bound may be none. #}
{% macro within(bounds) %}
{% set lower, upper = bounds %}
{% if lower is none and upper is none %}x
{%- else %}CASE
{%- if lower is not none %} WHEN x <= {{ lower | literal }} THEN {{ lower | literal }}{% endif %}
{%- if upper is not none %} WHEN x > {{ upper | literal }} THEN NULL{% endif %} ELSE x END
{%- endif %}
{% endmacro %}

{# As `values.stacked`, which is slow for a single column. #}
{% macro stacked(rows, names, kept) %}
{% if names | length > 1 %}{{ values.stacked(rows, names, kept) }}
{%- else %}(SELECT {{ kept }}, '{{ names[0] }}' AS name, {{ names[0] }} AS x FROM {{ rows }} WHERE {{ names[0] }} IS NOT NULL)
{%- endif %}
{% endmacro %}
