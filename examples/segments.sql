-- Run from the top of the checkout: dbmine sql examples/segments.sql

-- The last few shoppers stand for those who will come later.
CREATE TABLE known AS FROM 'examples/shoppers.csv' WHERE shopper_id <= 490;
CREATE TABLE newcomers AS FROM 'examples/shoppers.csv' WHERE shopper_id > 490;

-- How many segments? The silhouette peaks at four. Columns are standardised, so their units do not matter.
FROM dbmine.choose_k('known', max_k := 7, exclude := ['shopper_id']);

-- What sets each apart? Centres are in the data's own units.
SELECT cluster, count, round(orders) AS orders, round(basket) AS basket, description
FROM dbmine.kmeans('known', 4, exclude := ['shopper_id'], output := 'centers');

-- Each shopper with a segment, and how well the segments hold together.
CREATE TABLE segmented AS FROM dbmine.kmeans('known', 4, exclude := ['shopper_id']);
FROM dbmine.cluster_quality('segmented', 'cluster', exclude := ['shopper_id']);

-- A model is a row, so it is stored like any other. It keeps the scale, and the same numbers for the segments.
COPY (FROM dbmine.kmeans('known', 4, exclude := ['shopper_id'], output := 'model')) TO 'segments.parquet';

-- Later, in any process: the segments of new shoppers.
SELECT shopper_id, orders, basket, discount, prediction AS segment FROM dbmine.predict('segments.parquet', 'newcomers');
