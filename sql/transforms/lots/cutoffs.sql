{# The lot at each `place` of a `cell` that is `wanted`. Only the buckets that hold one are sorted. #}
{% from "transforms/lots/drawn.sql" import bucket, buckets, lots, place %}
WITH drawn AS MATERIALIZED (
    SELECT {{ "DISTINCT " if urn.units }}__dbmine_cell, __dbmine_lot, {{ bucket("__dbmine_lot") }} AS __dbmine_bucket
    FROM {{ lots(urn, "grouped", "", has_copies) }}
),
holding AS (
    SELECT __dbmine_cell, __dbmine_bucket, __dbmine_before, place
    FROM ({{ buckets("drawn") }}) JOIN wanted ON cell = __dbmine_cell
    WHERE place >= __dbmine_before AND place < __dbmine_before + __dbmine_size
)
SELECT __dbmine_cell AS cell, place, __dbmine_lot AS lot
FROM (
    SELECT __dbmine_cell, __dbmine_lot, place, {{ place("place") }} AS __dbmine_place
    FROM drawn JOIN holding USING (__dbmine_cell, __dbmine_bucket)
)
WHERE place = __dbmine_place
