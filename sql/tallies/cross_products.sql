{% from "fragments/values.sql" import finite %}
{# Per group of `training` and combination of `categories`, with the rows apart that lack a finite one of `numbers`:
   their count and weight, how many have each number, and the weighted sums of the numeric terms and of their products.
   The terms are the powers up to `degree` of each number less a rough centre, and the target less its own.
   `products` lists the lower triangle by rows, where the first row and column are those of the constant 1. #}
{% set w = "weight * " if is_weighted else "" %}
{% set columns = numbers + ["target"] %}
{% set terms = [] %}
{% for name in numbers %}{% for power in range(1, degree + 1) %}{{ terms.append([name] * power) or "" }}{% endfor %}{% endfor %}
{% set terms = (terms + [["target"]]) | map("join", " * ") | list %}
WITH centers AS (
    SELECT {% for name in columns %}{{ "coalesce(avg(%s), 0)" % finite(name) if is_centered else "CAST(0 AS DOUBLE)" }} AS center_{{ name }}{{ ", " if not loop.last }}{% endfor +%}
    {% if is_centered %}
    FROM (SELECT * FROM training LIMIT 1000) AS first_rows
    {% endif %}
),
shifted AS (
    SELECT
        group_id{{ ", weight" if is_weighted }}
        {%- for name in categories %}, {{ name }}{% endfor %}
        {%- for name in numbers %}, {{ finite(name) }} - center_{{ name }} AS {{ name }}{% endfor %},
        target - center_target AS target
    FROM training, centers
    WHERE target IS NOT NULL
),
sums AS (
    SELECT
        group_id
        {%- for name in categories %}, CAST({{ name }} AS VARCHAR) AS {{ name }}{% endfor %},
        {{ columns | join(" + ") }} IS NOT NULL AS has_numbers,
        count(*) AS row_count,
        [{% for name in columns %}count({{ name }}){{ ", " if not loop.last }}{% endfor %}] AS present,
        [
            CAST({{ "sum(weight)" if is_weighted else "count(*)" }} AS DOUBLE)
            {%- for term in terms %},
            sum({{ w }}{{ term }})
            {%- for other in terms[:loop.index] %}, sum({{ w }}({{ term }}) * ({{ other }})){% endfor %}
            {%- endfor +%}
        ] AS products
    FROM shifted
    GROUP BY group_id{% for name in categories %}, shifted.{{ name }}{% endfor %}, {{ columns | join(" + ") }} IS NOT NULL
)
SELECT sums.*, [{% for name in columns %}center_{{ name }}{{ ", " if not loop.last }}{% endfor %}] AS centers
FROM sums, centers
