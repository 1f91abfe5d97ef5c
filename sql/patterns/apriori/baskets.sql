{# A warehouse's `entries` as lists of codes, for the baskets that hold any of the `known` items. Each share is numbered
   on its own, from a multiple of `stride`, so that no machine sees all baskets and one shuffle is enough. #}
WITH shared AS (
    SELECT share_of(e.basket, {{ shares }}) AS share, e.basket, k.code, k.in_consequent, k.is_searched
    FROM entries AS e
    JOIN known AS k ON k.spelling = e.item
),
numbered AS (SELECT *, dense_rank() OVER (PARTITION BY share ORDER BY basket) - 1 AS place FROM shared),
gathered AS (
    SELECT
        CAST(share AS BIGINT) * {{ stride }} + min(place) AS basket,
        distinct_list(CASE WHEN is_searched THEN code END) AS items,
        {% for code in required %}
        bool_or(code = {{ code }}) AND
        {% endfor %}
        bool_or(in_consequent) AS anchored
    FROM numbered
    GROUP BY share, numbered.basket
)
{% if counts_anchored %}
SELECT count(*) AS n FROM gathered WHERE anchored
{% else %}
SELECT basket + CASE WHEN anchored THEN 0 ELSE {{ boundary }} END AS basket, items
FROM gathered
{% if not keeps_others %}
WHERE anchored
{% endif %}
{% endif %}
