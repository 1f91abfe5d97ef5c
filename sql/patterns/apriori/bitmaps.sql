-- Each frequent item's baskets as bits: {{ lanes }} x {{ word }} of them in a row.
WITH words AS (
    SELECT
        f.item_rank AS item,
        CAST(b.basket // {{ word }} AS BIGINT) AS word,
        bit_or(CAST(1 AS BIGINT) << CAST(b.basket % {{ word }} AS INTEGER)) AS bits
    FROM (SELECT basket, unnest(items) AS item FROM baskets WHERE basket >= {{ first }} AND basket < {{ end }}) AS b
    JOIN frequent_items AS f ON f.item = b.item
    GROUP BY 1, 2
)
{% if lanes == 1 %}
SELECT item, word AS block, bits AS w0 FROM words
{% else %}
SELECT
    item,
    CAST(word // {{ lanes }} AS BIGINT) AS block,
    {% for lane in range(lanes) %}
    bit_or(CASE WHEN word % {{ lanes }} = {{ lane }} THEN bits ELSE 0 END) AS w{{ lane }}{{ "," if not loop.last }}
    {% endfor %}
FROM words
GROUP BY 1, 2
{% endif %}
