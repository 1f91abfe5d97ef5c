{# Of a ROC curve's points, the last in each small step along it. #}
SELECT max(fpr) AS fpr, max(tpr) AS tpr, min(threshold) AS threshold, arg_min(lift, threshold) AS lift,
    any_value(auc) AS auc, CAST(any_value(positive) AS VARCHAR) AS positive
FROM {{ rows }}
GROUP BY ceil((fpr + tpr) * {{ steps // 2 }})
ORDER BY threshold DESC
