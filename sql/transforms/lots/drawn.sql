{# Lots in a warehouse. A cell is one stratum of one group. Lots and cells are hashes, and so BIGINTs. #}
{% from "fragments/values.sql" import category, number, value %}

{# No spelling may depend on the session's time zone. Among keys, NaN is NULL and -0.0 is 0.0. #}
{% macro hashed(seed, columns, are_keys=true) %}
hash_of({{ seed | string | literal }}
{%- for column in columns %}, {{ number(column) if column.is_temporal and "ZONE" in column.type
    else category(column) if column.kind in ("list", "other") or (are_keys and column.is_float)
    else column.sql }}
{%- endfor %})
{%- endmacro %}

{% macro cell(urn) %}{{ hashed(0, urn.groups + urn.strata) if urn.groups or urn.strata else "CAST(0 AS BIGINT)" }}{% endmacro %}
{% macro content(urn) %}{{ hashed(urn.seed, urn.groups + urn.units) if urn.units else hashed(urn.seed, urn.contents, false) }}{% endmacro %}

{# One of about a thousand ranges of lots, in their order. Each is sorted on its own, so no machine sorts them all. #}
{% macro bucket(lot) %}{{ lot }} // {{ 2 ** 54 }}{% endmacro %}

{# The `kept` columns of `rows`, each followed by a comma, with `__dbmine_cell` and `__dbmine_lot`.
   Where the rows of a unit choose a stratum, `__dbmine_turns` settles their ties. #}
{% macro lots(urn, rows, kept, has_copies) %}
{% set own %}(SELECT {{ kept }}{{ cell(urn) }} AS __dbmine_cell, {{ content(urn) }} AS __dbmine_lot FROM {{ rows }} OFFSET computed_once()){% endset %}
{% if urn.votes %}
(
    SELECT {{ kept }}__dbmine_lot, first_value(__dbmine_cell) OVER (
        PARTITION BY __dbmine_lot ORDER BY __dbmine_votes DESC, __dbmine_turn ASC, __dbmine_cell ASC) AS __dbmine_cell
    FROM (
        SELECT *, count(*) OVER (PARTITION BY __dbmine_lot, __dbmine_cell) AS __dbmine_votes
        FROM {{ own }} LEFT JOIN __dbmine_turns USING (__dbmine_cell)
    )
)
{%- elif has_copies %}
(SELECT {{ kept }}__dbmine_cell, hash_of(__dbmine_lot, row_number() OVER (PARTITION BY __dbmine_lot ORDER BY __dbmine_lot)) AS __dbmine_lot FROM {{ own }})
{%- else %}{{ own }}{% endif %}
{% endmacro %}

{# For each bucket of the table `lots`: its size, how many lots of its cell come before it, and how many that has. #}
{% macro buckets(lots) %}
SELECT
    *,
    CAST(sum(__dbmine_size) OVER (PARTITION BY __dbmine_cell ORDER BY __dbmine_bucket ASC) AS BIGINT) - __dbmine_size AS __dbmine_before,
    CAST(sum(__dbmine_size) OVER (PARTITION BY __dbmine_cell) AS BIGINT) AS __dbmine_total
FROM (SELECT __dbmine_cell, __dbmine_bucket, count(*) AS __dbmine_size FROM {{ lots }} GROUP BY __dbmine_cell, __dbmine_bucket)
{%- endmacro %}

{# A row's place in its cell, from 0. The rows are sorted in sets, each a whole bucket, that `apart` tells apart. #}
{% macro place(apart) %}__dbmine_before + row_number() OVER (PARTITION BY __dbmine_cell, {{ apart }} ORDER BY __dbmine_lot ASC) - 1{% endmacro %}
