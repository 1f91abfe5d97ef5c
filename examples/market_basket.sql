-- Run from the top of the checkout: dbmine sql examples/market_basket.sql

-- What sells together, leaving out what a larger set says as well?
FROM dbmine.frequent_itemsets('examples/orders.csv', 'order_id', 'product', kind := 'closed', min_support := 0.05)
WHERE length > 1;

-- Each store's rules, without those that a simpler rule explains.
CREATE TABLE rules AS
FROM dbmine.association_rules(
    'examples/orders.csv', 'order_id', 'product',
    min_support := 0.03, min_lift := 2, drop_redundant := true, group_by := ['store']);

SELECT store, antecedent, consequent, round(confidence, 2) AS confidence, round(lift, 1) AS lift
FROM rules
QUALIFY row_number() OVER (PARTITION BY store ORDER BY lift DESC) <= 3;

-- What to offer at the till, from the rules of the order's own store.
FROM dbmine.recommend('rules', 'examples/orders.csv', 'order_id', 'product', top := 1) LIMIT 5;
