{% from "fragments/values.sql" import finite %}
{# Per group of `numbers`, its `row_count` and each column's largest magnitude.
   Per pair (i, j) of `pairs`, over the rows in which xi and xj are both finite:
   their number, a rough centre of each column, and the sums of the shifted values, their squares and their products.
   The shift keeps a large offset from cancelling the digits. #}
-- Adding 0 times the other column of a pair makes a value missing where that one is.
WITH paired AS NOT MATERIALIZED (
    SELECT
        group_id
        {%- for i, j in pairs %},
        x{{ i }}{{ " + 0 * x%d" % j if i != j }} AS x_{{ i }}_{{ j }},
        x{{ j }}{{ " + 0 * x%d" % i if i != j }} AS y_{{ i }}_{{ j }}
        {%- endfor +%}
    FROM (
        SELECT group_id{% for name in names %}, {{ finite(name) }} AS {{ name }}{% endfor +%}
        FROM numbers
    ) AS finite
),
centers AS (
    SELECT
        group_id,
        count(*) AS row_count
        {%- for i, j in pairs if i == j %},
        max(abs(x_{{ i }}_{{ i }})) AS largest_x{{ i }}
        {%- endfor %}
        {%- for pair in pairs | map("join", "_") %},
        favg(x_{{ pair }}) AS center_x_{{ pair }}, favg(y_{{ pair }}) AS center_y_{{ pair }}
        {%- endfor +%}
    FROM paired
    GROUP BY group_id
)
SELECT *
FROM centers JOIN (
    SELECT
        group_id
        {%- for pair in pairs | map("join", "_") %},
        {% set x, y = "(x_%s - center_x_%s)" % (pair, pair), "(y_%s - center_y_%s)" % (pair, pair) %}
        count(x_{{ pair }}) AS n_{{ pair }},
        sum{{ x }} AS sum_x_{{ pair }},
        sum{{ y }} AS sum_y_{{ pair }},
        sum({{ x }} * {{ x }}) AS sum_xx_{{ pair }},
        sum({{ y }} * {{ y }}) AS sum_yy_{{ pair }},
        sum({{ x }} * {{ y }}) AS sum_xy_{{ pair }}
        {%- endfor +%}
    FROM paired JOIN centers USING (group_id)
    GROUP BY group_id
) AS sums USING (group_id)
