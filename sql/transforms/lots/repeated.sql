{# Draws with replacement: each of a cell's `__dbmine_quota` draws hashes to the place of one of its rows.
   Draws are numbered in blocks, as Spark holds a whole series in memory. #}
{% from "fragments/values.sql" import named %}
{% from "transforms/lots/drawn.sql" import bucket, buckets, lots, place %}
{% set kept = source.untouched.values() | join(", ") ~ ", " %}
{% set block = 2 ** 16 %}
WITH __dbmine_drawn AS MATERIALIZED (
    SELECT *, {{ bucket("__dbmine_lot") }} AS __dbmine_bucket FROM {{ lots(urn, source.sql, kept, false) }}
),
__dbmine_buckets AS MATERIALIZED ({{ buckets("__dbmine_drawn") }}),
__dbmine_draws AS (
    SELECT __dbmine_cell, abs(hash_of({{ urn.seed | string | literal }}, __dbmine_cell, block, draw) % __dbmine_total) AS __dbmine_place
    FROM (
        SELECT *, numbers_below(least(__dbmine_quota - block * {{ block }}, {{ block }})) AS draw
        FROM (
            SELECT *, numbers_below((__dbmine_quota + {{ block - 1 }}) // {{ block }}) AS block
            FROM __dbmine_quotas JOIN (SELECT DISTINCT __dbmine_cell, __dbmine_total FROM __dbmine_buckets) USING (__dbmine_cell)
        )
    )
)
SELECT {{ named(source.untouched) }}
FROM (
    SELECT {{ kept }}__dbmine_cell, {{ place("__dbmine_bucket") }} AS __dbmine_place
    FROM __dbmine_drawn JOIN __dbmine_buckets USING (__dbmine_cell, __dbmine_bucket)
) JOIN __dbmine_draws USING (__dbmine_cell, __dbmine_place)
