-- A quarter of the customers is set aside, with the same share of churn in both parts.
from dbmine.split('{{ ref("stg_customers") }}', test_fraction := 0.25, strata := ['churned'])
