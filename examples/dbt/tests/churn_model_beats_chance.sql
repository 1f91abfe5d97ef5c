-- Fails if the model ranks the customers that it has not seen too poorly.
with unseen as (select * from {{ ref("churn_scores") }} where part = 'test')

from dbmine.roc('unseen', 'churned', 'score', output := 'summary')
where auc < 0.65
