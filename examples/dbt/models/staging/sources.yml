sources:
  - name: exports
    config:
      meta:
        external_location: "../{name}.csv"
    tables:
      - name: customers
      - name: orders
