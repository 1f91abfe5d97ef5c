-- Run from the top of the checkout: dbmine sql examples/churn.sql

-- Set a quarter of the customers aside, with the same share of churn in both parts.
CREATE TABLE parts AS FROM dbmine.split('examples/customers.csv', test_fraction := 0.25, strata := ['churned']);
CREATE VIEW train AS SELECT * EXCLUDE (part) FROM parts WHERE part = 'train';
CREATE VIEW test AS SELECT * EXCLUDE (part) FROM parts WHERE part = 'test';

-- Which learner suits? The training rows alone decide.
FROM dbmine.compare_models('train', 'churned', {
    tree: {algorithm: 'c45', min_leaf: 15},
    bayes: {algorithm: 'naive_bayes'},
    logistic: {algorithm: 'logistic_regression'}
}, exclude := ['customer_id'], rank_by := 'auc');

-- A tree can be read. Few customers churn, so let both classes weigh the same.
CREATE TABLE churn AS
FROM dbmine.c45('train', 'churned', exclude := ['customer_id'], min_leaf := 15, class_weight := 'balanced');

SELECT unnest(string_split(description, chr(10))) AS tree FROM churn;
FROM dbmine.rules('churn') WHERE prediction ORDER BY accuracy DESC;
FROM dbmine.importance('churn');

-- How does it do on customers that it has not seen?
CREATE TABLE tested AS FROM dbmine.predict('churn', 'test');
FROM dbmine.confusion_matrix('tested', 'churned', 'prediction');
FROM dbmine.classification_metrics('tested', 'churned', 'prediction');
FROM dbmine.roc('tested', 'churned', 'score', output := 'summary');

-- A model is a row, so it is stored like any other.
COPY churn TO 'churn.parquet';

-- Later, in any process: whom to call first, and why.
SELECT customer_id, round(score, 2) AS risk, reason
FROM dbmine.predict('churn.parquet', 'FROM ''examples/customers.csv'' WHERE NOT churned', explain := true)
ORDER BY score DESC, customer_id
LIMIT 10;
