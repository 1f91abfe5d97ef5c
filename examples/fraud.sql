-- Run from the top of the checkout: dbmine sql examples/fraud.sql

-- New payments are judged against the history, so that a run of frauds cannot pass for normal.
CREATE TABLE payments AS FROM 'examples/payments.csv';
CREATE VIEW history AS FROM payments WHERE day < DATE '2025-04-27';
CREATE VIEW recent AS FROM payments WHERE day >= DATE '2025-04-27';

-- Against all cards: what is odd as a whole, by numbers and categories together?
-- The trees see that a value lies at the edge, but not how far out, so a few large payments come up as well.
CREATE TABLE overall AS
FROM dbmine.isolation_forest('recent', fit_on := 'history', columns := ['hour', 'amount', 'km_from_home', 'country']);

SELECT payment_id, round(outlier_score, 2) AS score, reason FROM overall WHERE is_outlier ORDER BY outlier_score DESC;

-- Against each card's own past: 420 is ordinary for some cards, and not for others.
-- A card without a history gets NULLs, and is left to the screen above.
CREATE TABLE per_card AS
FROM dbmine.statistical_outliers('recent', fit_on := 'history', group_by := ['card'], columns := ['amount', 'km_from_home']);

SELECT payment_id, card, reason FROM per_card WHERE is_outlier ORDER BY outlier_score DESC;

-- Where only so many can be looked into, ask for the top, whatever the cut-off.
SELECT payment_id, reason
FROM dbmine.cluster_outliers('recent', fit_on := 'history', columns := ['hour', 'amount', 'km_from_home'], top := 2)
WHERE is_outlier
ORDER BY outlier_score DESC;

-- Once the chargebacks are in: what did the two screens catch between them?
CREATE VIEW screened AS
SELECT overall.is_fraud, overall.is_outlier OR coalesce(per_card.is_outlier, false) AS is_held
FROM overall JOIN per_card USING (payment_id);

FROM dbmine.confusion_matrix('screened', 'is_fraud', 'is_held');
