-- Run from the top of the checkout: dbmine sql examples/prepare.sql

-- What is in the table, and what is wrong with it?
FROM dbmine.profile('examples/signups.csv');
FROM dbmine.audit('examples/signups.csv', unique_columns := ['signup_id']);

-- Mend that: drop repeated rows and the constant column, turn stand-ins into NULL, and settle on one spelling.
-- As ENUMs, the categories carry their levels to one_hot.
CREATE TYPE plans AS ENUM ('basic', 'plus', 'premium');
CREATE TYPE regions AS ENUM ('east', 'north', 'south', 'west');

CREATE TABLE clean AS
SELECT DISTINCT
    signup_id,
    nullif(age, -999) AS age,
    nullif(income, 'NA')::DOUBLE AS income,
    months,
    spend,
    lower(trim(plan))::plans AS plan,
    nullif(region, 'unknown')::regions AS region,
    churned
FROM read_csv('examples/signups.csv')
ORDER BY signup_id;

-- Split first, so that every statistic below comes from the training rows alone.
CREATE TABLE parts AS FROM dbmine.split('clean', test_fraction := 0.25, strata := ['churned']);
SELECT part, count(*) AS signups, round(avg(churned::INTEGER), 2) AS churn FROM parts GROUP BY part ORDER BY part;

-- Each step changes all rows, and is fitted on the training rows of the step before.
CREATE TABLE prepared AS
WITH
    parts_train AS (FROM parts WHERE part = 'train'),
    filled AS (
        FROM dbmine.impute(
            'parts', 'median', columns := ['age', 'income', 'region'], group_by := ['plan'], fit_on := 'parts_train')),
    filled_train AS (FROM filled WHERE part = 'train'),
    binned AS (
        FROM dbmine.discretize('filled', 'frequency', bins := 3, columns := ['age'], fit_on := 'filled_train')),
    scaled AS (
        FROM dbmine.normalize('binned', columns := ['income', 'months', 'spend'], fit_on := 'filled_train')),
    scaled_train AS (FROM scaled WHERE part = 'train'),
    projected AS (
        FROM dbmine.pca('scaled', 2, columns := ['income', 'months', 'spend'], fit_on := 'scaled_train'))
FROM dbmine.one_hot('projected', columns := ['plan', 'region'], drop_first := true);

FROM prepared ORDER BY signup_id LIMIT 5;
