{# A hierarchy's last merges, with the rows of each side that is no leaf. #}
SELECT last.node, last.left_node, last.right_node, last.height, last.count,
    CAST(last.left_id AS VARCHAR) AS left_id, CAST(last.right_id AS VARCHAR) AS right_id,
    lefts.count AS left_count, rights.count AS right_count
FROM (FROM {{ rows }} ORDER BY node DESC LIMIT {{ most }}) AS last
LEFT JOIN {{ rows }} AS lefts ON lefts.node = last.left_node
LEFT JOIN {{ rows }} AS rights ON rights.node = last.right_node
ORDER BY last.node DESC
