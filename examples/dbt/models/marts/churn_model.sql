-- A trained model is one row.
with train as (select * exclude (part) from {{ ref("customer_parts") }} where part = 'train')

from dbmine.logistic_regression('train', 'churned', exclude := ['customer_id'])
