{% from "fragments/trees.sql" import stacked, times_log %}
{# For each node and each of the categories `names` that can split it: the bits of information that the split saves,
   the weight of the rows that have a value, and the sum of w * log2(w) over the branches. #}
WITH cells AS MATERIALIZED (
    SELECT node, name, x, label, CAST(sum(weight) AS DOUBLE) AS weight
    FROM {{ stacked(rows, names, "node, label, weight") }} AS stacked
    GROUP BY node, name, x, label
),
branches AS (
    SELECT node, name, sum(weight) AS weight, sum({{ times_log("weight", slack) }}) AS cell_bits
    FROM cells
    GROUP BY node, name, x
),
splits AS (
    SELECT node, name, sum(weight) AS known, sum({{ times_log("weight", slack) }}) AS spread, sum(cell_bits) AS cell_bits
    FROM branches
    GROUP BY node, name
    HAVING count(CASE WHEN weight >= {{ (min_leaf - slack) | literal }} THEN 1 END) >= 2
),
classes AS (
    SELECT node, name, sum({{ times_log("weight", slack) }}) AS class_bits
    FROM (SELECT node, name, sum(weight) AS weight FROM cells GROUP BY node, name, label) AS by_class
    GROUP BY node, name
)
SELECT node, name, {{ times_log("known", slack) }} - class_bits - spread + cell_bits AS saved, known, spread
FROM splits
JOIN classes USING (node, name)
