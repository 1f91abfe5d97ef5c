{# Per group and column of `levels`: how many values have each frequency, and the least and the greatest of them.
   Values that differ in the expression `apart` get rows of their own. #}
SELECT group_id, name, frequency, count(*) AS size, min(x) AS low, max(x) AS high
FROM levels
GROUP BY group_id, name, frequency{{ ", " ~ apart if apart is defined and apart }}
