-- Level {{ length }}: walk down the tree of candidates, keeping the baskets that hold every item so far.
WITH part AS NOT MATERIALIZED (SELECT * FROM bitmaps WHERE block >= {{ first // block }} AND block <= {{ (end - 1) // block }}),
depth_1 AS (
    SELECT t.node, b.block{% for lane in range(lanes) %}, b.w{{ lane }}{% endfor +%}
    FROM part AS b JOIN trie AS t ON t.item = b.item AND t.depth = 1
),
{% for depth in range(2, length + 1) %}
depth_{{ depth }} AS (
    SELECT t.node, p.block{% for lane in range(lanes) %}, p.w{{ lane }} & b.w{{ lane }} AS w{{ lane }}{% endfor +%}
    FROM depth_{{ depth - 1 }} AS p
    JOIN trie AS t ON t.parent = p.node AND t.depth = {{ depth }}
    JOIN {{ "(SELECT * FROM part WHERE item IN (SELECT item FROM trie WHERE depth = %d))" % depth if narrows else "part" }}
        AS b ON b.item = t.item AND b.block = p.block
    {% if lanes == 1 %}
    WHERE p.w0 & b.w0 <> 0
    {% endif %}
),
{% endfor %}
counted AS (
    SELECT node, block, {% for lane in range(lanes) %}{{ " + " if lane }}CAST(bit_count(w{{ lane }}) AS INTEGER){% endfor %} AS n
    FROM depth_{{ length }}
)
SELECT
    node,
    CAST(sum(n) AS BIGINT) AS n,
    CAST(sum(CASE WHEN block < {{ boundary // block }} THEN n ELSE 0 END) AS BIGINT) AS anchored
FROM counted
GROUP BY node
{% if least %}
HAVING sum(n) >= {{ least }}
{% endif %}
