{# For tallies of `training` in a warehouse.

   Their subqueries end in OFFSET 0, or PostgreSQL would work a value out again for each sum that uses it. Through such
   a fence it knows how many values a column has only if that passes untouched, and else it neither hashes nor works in
   parallel. So categories pass as `raw_c1`..., and become texts afterwards. #}
{% from "fragments/values.sql" import category %}

{# The text of the category `name` of `training`, which may be its target, from the raw column. #}
{% macro level(features, name, is_key=false) %}
{% set column = features.target if name == "target" else features.categories[name[1:] | int - 1] %}
{{ "raw_" ~ name if is_key and (column.type == "BOOLEAN" or column.is_integer) else category(column, "raw_" ~ name) }}
{%- endmacro %}

{# What to group by for it. #}
{% macro level_key(features, name) %}{{ level(features, name, true) }}{% endmacro %}

{# A power of the number `name` less its centre, or NULL if it is not finite. PostgreSQL raises where a product overflows
   or vanishes. So what is too large to square becomes infinite, and what is too small as little as can be squared. #}
{% macro shifted(features, name, center, power=1) %}
{% set column = features.target if name == "target" else features.numbers[name[1:] | int - 1] %}
{% set away = "(%s - %s)" % (name, center | literal) %}
{% if power == 1 and column.is_integer %}{{ away }}{% else %}
{% set least, most = "%.3e" % 10 ** (-157 / power), "%.3e" % 10 ** (148 / power) %}
CASE WHEN abs{{ away }} BETWEEN {{ least }} AND {{ most }} THEN {{ ([away] * power) | join(" * ") }} WHEN {{ away }} = 0 THEN 0 WHEN abs{{ away }} < 1 THEN 1e-157 WHEN isfinite({{ name }}) THEN CAST('inf' AS DOUBLE) END
{%- endif %}
{% endmacro %}

{# The CTE `levels`: the `name` and text `x` of each value in the categories `names` of `rows`, with the columns `kept`. #}
{% macro levels(rows, names, kept=[], condition="target IS NOT NULL") %}
texts AS (
    SELECT {% for column in kept %}{{ column }}, {% endfor %}{% for name in names %}CAST({{ name }} AS VARCHAR) AS {{ name }}{{ ", " if not loop.last }}{% endfor +%}
    FROM {{ rows }} WHERE {{ condition }}
),
levels AS (SELECT {% for column in kept %}{{ column }}, {% endfor %}name, x FROM texts UNPIVOT (x FOR name IN ({{ names | join(", ") }})))
{%- endmacro %}
