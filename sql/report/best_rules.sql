SELECT * REPLACE (CAST(antecedent AS VARCHAR[]) AS antecedent, CAST(consequent AS VARCHAR[]) AS consequent)
FROM report_rules
ORDER BY leverage DESC, confidence DESC, antecedent ASC, consequent ASC
LIMIT {{ most }}
