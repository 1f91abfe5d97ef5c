{# The first rules by lift, or a sample of them. #}
SELECT CAST(antecedent AS VARCHAR[]) AS antecedent, CAST(consequent AS VARCHAR[]) AS consequent, support, confidence, lift
FROM {{ rows }}
ORDER BY {{ "hash(antecedent, consequent) ASC" if is_sample else "lift DESC, support DESC, antecedent ASC, consequent ASC" }}
LIMIT {{ most }}
