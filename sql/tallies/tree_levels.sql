{% from "fragments/trees.sql" import stacked, times_log %}
{# For each node and each of the categories `names` that can split it: the bits of information that the split saves,
   the weight of the rows that have a value, and the sum of w * log2(w) over the branches. #}
WITH cells AS (
    SELECT node, name, x, label, CAST(sum(weight) AS DOUBLE) AS weight
    FROM {{ stacked(rows, names, "node, label, weight") }} AS stacked
    GROUP BY node, name, x, label
),
-- Each cell, then each branch, which has no label, and each class, which has no x.
margins AS (
    SELECT node, name, x, label, sum(weight) AS weight
    FROM cells
    GROUP BY GROUPING SETS ((node, name, x, label), (node, name, x), (node, name, label))
),
sums AS (
    SELECT
        node, name,
        sum(CASE WHEN label IS NULL THEN weight END) AS known,
        sum(CASE WHEN label IS NULL THEN bits END) AS spread,
        sum(CASE WHEN x IS NULL THEN bits END) AS class_bits,
        sum(CASE WHEN x IS NOT NULL AND label IS NOT NULL THEN bits END) AS cell_bits
    FROM (SELECT *, {{ times_log("weight", slack) }} AS bits FROM margins) AS measured
    GROUP BY node, name
    HAVING count(CASE WHEN label IS NULL AND weight >= {{ (min_leaf - slack) | literal }} THEN 1 END) >= 2
)
SELECT node, name, {{ times_log("known", slack) }} - class_bits - spread + cell_bits AS saved, known, spread
FROM sums
