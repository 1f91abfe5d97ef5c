models:
  - name: churn_scores
    description: Each customer's risk of leaving.
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
