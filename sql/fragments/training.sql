{# For tallies of `training` in a warehouse.

   Through a subquery that is `computed_once`, PostgreSQL knows how many values a column has only if that passes
   untouched, and else it neither hashes nor works in parallel. So categories pass as `raw_c1`..., and become texts later. #}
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

{# Whether the number or category `name` is of use to a regression, and whether the whole row is.
   Hidden in a CASE, many conditions do not make PostgreSQL expect a single row, and join it in a nested loop. #}
{% macro has_value(features, name) %}
{{ "isfinite(%s)" % name if name[0] == "x" and not features.numbers[name[1:] | int - 1].is_integer else name ~ " IS NOT NULL" }}
{%- endmacro %}
{% macro is_complete(features) %}
CASE WHEN target IS NOT NULL{% for name in features.number_names + features.category_names %} AND {{ has_value(features, name) }}{% endfor %} THEN 1 END IS NOT NULL
{%- endmacro %}

{# The columns t1, t2...: each number's powers up to `degree`, about its centre. Each is followed by a comma. #}
{% macro powers(features, centers, degree) %}
{% for name in features.number_names %}
{% set before = loop.index0 * degree %}
{% for power in range(1, degree + 1) %}
        {{ shifted(features, name, centers[name], power) }} AS t{{ before + power }},
{% endfor %}
{% endfor %}
{% endmacro %}

{# The same and one more, for a numeric target. Classes count as 0. #}
{% macro plain_terms(features, centers, degree) %}
{{ powers(features, centers, degree) }}
        {{ "CAST(0 AS DOUBLE)" if features.has_classes else shifted(features, "target", centers.target) }} AS t{{ features.numbers | length * degree + 1 }},
{% endmacro %}

{# The list of the sums of products of 1, t1... t<last>, as in tallies/cross_products.sql. #}
{% macro triangle(last, weight) %}
{% set w = weight ~ " * " if weight else "" %}
    [
        CAST({{ "sum(%s)" % weight if weight else "count(*)" }} AS DOUBLE)
        {%- for down in range(1, last + 1) %},
        sum({{ w }}t{{ down }}){% for across in range(1, down + 1) %}, sum({{ w }}t{{ down }} * t{{ across }}){% endfor %}
        {%- endfor +%}
    ]
{%- endmacro %}
