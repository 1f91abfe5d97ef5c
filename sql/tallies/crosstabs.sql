{# Per group of `categories`, the `row_count` of each combination of values of each pair (i, j) in `pairs`.
   The columns outside a row's pair are NULL. #}
SELECT group_id, {{ names | join(", ") }}, count(*) AS row_count
FROM categories
GROUP BY GROUPING SETS ({% for i, j in pairs %}(group_id, {{ names[i] }}, {{ names[j] }}){{ ", " if not loop.last }}{% endfor %})
