-- Level 1: how many baskets hold each item.
SELECT
    item,
    CAST(count(*) AS BIGINT) AS n,
    CAST(count(CASE WHEN basket < {{ boundary }} THEN 1 END) AS BIGINT) AS anchored
FROM (SELECT basket, unnest(items) AS item FROM baskets) AS entries
GROUP BY item
