{# Per group of `feed`: the rows of each `label` if it `has_classes`, but of no more than `most` labels. #}
{% if has_classes %}
SELECT group_id, label, row_count
FROM (
    SELECT group_id, label, count(*) AS row_count, row_number() OVER (PARTITION BY group_id ORDER BY label) AS place
    FROM {{ feed }}
    GROUP BY group_id, label
) AS sizes
WHERE place <= {{ most }}
{% else %}
SELECT group_id, CAST(NULL AS VARCHAR) AS label, count(*) AS row_count FROM {{ feed }} GROUP BY group_id
{% endif %}
