-- Level 2 on sparse baskets: count only the pairs that occur.
WITH kept AS NOT MATERIALIZED (
    SELECT b.basket, f.item_rank
    FROM basket_items AS b JOIN frequent_items AS f ON f.item = b.item
)
SELECT a.item_rank AS first_item, b.item_rank AS second_item, CAST(count(*) AS BIGINT) AS n
FROM kept AS a JOIN kept AS b ON b.basket = a.basket AND b.item_rank > a.item_rank
GROUP BY a.item_rank, b.item_rank
HAVING count(CASE WHEN a.basket < {{ boundary }} THEN 1 END) >= {{ min_count }}
LIMIT {{ limit }}
