{% import "dialects/" ~ dialect ~ ".sql" as db %}
-- Each frequent item's baskets as bits: {{ lanes }} x {{ word }} of them in a row.
WITH words AS (
    SELECT
        f.item_rank AS item,
        {{ db.quotient("b.basket", word) }} AS word,
        bit_or(CAST(1 AS BIGINT) << CAST(b.basket % {{ word }} AS INTEGER)) AS bits
    FROM basket_items AS b JOIN frequent_items AS f ON f.item = b.item
    WHERE b.basket >= {{ first }} AND b.basket < {{ end }}
    GROUP BY 1, 2
)
SELECT
    item,
    {{ db.quotient("word", lanes) }} AS block,
    {% for lane in range(lanes) %}
    bit_or(CASE WHEN word % {{ lanes }} = {{ lane }} THEN bits ELSE 0 END) AS w{{ lane }}{{ "," if not loop.last }}
    {% endfor %}
FROM words
GROUP BY 1, 2
