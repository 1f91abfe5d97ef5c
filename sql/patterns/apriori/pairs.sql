-- Level 2 on sparse baskets: count only the pairs that occur, for a range of first items.
WITH firsts AS (SELECT basket, items, unnest(items) AS first_item FROM baskets),
pairs AS (
    SELECT basket, first_item, unnest(items) AS second_item
    FROM firsts
    WHERE first_item >= {{ low }} AND first_item <= {{ high }}
)
SELECT first_item, second_item, CAST(count(*) AS BIGINT) AS n
FROM pairs
WHERE second_item > first_item
GROUP BY first_item, second_item
HAVING count({{ "CASE WHEN basket < %d THEN 1 END" % boundary if has_others else "*" }}) >= {{ min_count }}
