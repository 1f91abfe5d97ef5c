{% from "fragments/groups.sql" import group_key %}
{% from "patterns/entries.sql" import entries %}
{% set as_key = "::VARCHAR" if compare_as_text else "" %}
WITH entries AS (
{{ entries(function, baskets, "(SELECT *, " ~ group_key(groups) ~ " AS __dbmine_group FROM " ~ source.sql ~ ")", "__dbmine_group") -}}
),
baskets AS MATERIALIZED (
    SELECT __dbmine_group AS grp, basket, list_distinct(list(item{{ as_key }})) AS held
    FROM entries
    GROUP BY __dbmine_group, basket
),
-- One row per rule and suggested item, numbered from the best.
offers AS MATERIALIZED (
    SELECT
        row_number() OVER (ORDER BY confidence DESC NULLS LAST, lift DESC NULLS LAST, item ASC, len(because) ASC, because ASC) AS offer,
        *,
        because{{ as_key ~ "[]" if as_key }} AS needed
    FROM (
        SELECT
            {{ group_key(rule_groups) }} AS grp,
            CAST(antecedent AS {{ item_type }}[]) AS because,
            unnest(CAST(consequent AS {{ item_type }}[])) AS item,
            CAST(confidence AS DOUBLE) AS confidence,
            CAST(lift AS DOUBLE) AS lift
        FROM {{ rules.sql }}
    )
),
-- From here on, items are numbers, which tell the groups apart too. The rarest have the lowest.
codes AS MATERIALIZED (
    SELECT grp, item, CAST(row_number() OVER (ORDER BY count(*) ASC) AS INTEGER) AS code
    FROM (SELECT grp, unnest(held) AS item FROM baskets)
    GROUP BY grp, item
),
needs AS MATERIALIZED (
    SELECT offer, list_sort(list(code), 'ASC') AS needed
    FROM (SELECT offer, grp, unnest(list_distinct(needed)) AS item FROM offers) AS o
    LEFT JOIN codes ON codes.grp IS NOT DISTINCT FROM o.grp AND codes.item = o.item
    GROUP BY offer
    HAVING count(code) = count(*)
),
coded_offers AS MATERIALIZED (
    SELECT offer, needed[1] AS rarest, needed[2] AS second, needed, offered, codes.code AS offered_code
    FROM needs
    JOIN (SELECT offer, grp, item, min(offer) OVER (PARTITION BY grp, item) AS offered FROM offers) AS o USING (offer)
    LEFT JOIN codes ON codes.grp IS NOT DISTINCT FROM o.grp AND codes.item = o.item{{ as_key }}
),
coded_baskets AS MATERIALIZED (
    SELECT row_number() OVER () AS basket_number, b.grp, basket, list(code) AS held
    FROM (SELECT grp, basket, unnest(held) AS item FROM baskets) AS b
    JOIN codes ON codes.grp IS NOT DISTINCT FROM b.grp AND codes.item = b.item
    WHERE code IN (SELECT unnest(needed) FROM needs UNION SELECT offered_code FROM coded_offers)
    GROUP BY b.grp, basket
),
-- A rule is tried only on the baskets that hold its rarest item.
fitting AS (
    SELECT basket_number, min(offer) AS offer
    FROM (SELECT basket_number, held, unnest(held) AS code FROM coded_baskets)
    JOIN coded_offers ON rarest = code
    WHERE CASE WHEN second IS NULL OR list_contains(held, second)
        THEN list_has_all(held, needed) AND NOT coalesce(list_contains(held, offered_code), false) END
    GROUP BY basket_number, offered
),
ranked AS (
    SELECT basket_number, offer, row_number() OVER (PARTITION BY basket_number ORDER BY offer ASC) AS rank
    FROM fitting
    QUALIFY rank <= {{ top }}
)
SELECT
    {% for column in groups if column != baskets.basket %}
    b.grp.key_{{ groups.index(column) + 1 }} AS {{ column.sql }},
    {% endfor %}
    b.basket AS {{ baskets.basket.sql if baskets.basket else "basket" }},
    ranked.rank, offers.item, offers.confidence, offers.lift, offers.because
FROM ranked JOIN coded_baskets AS b USING (basket_number) JOIN offers USING (offer)
ORDER BY b.grp ASC NULLS LAST, b.basket ASC, ranked.rank ASC
