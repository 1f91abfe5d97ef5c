# Run from this folder: dbt build
name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

models:
  shop:
    marts:
      # A view would mine again whenever it is read, and only where dbmine is loaded.
      +materialized: table
