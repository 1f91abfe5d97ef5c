{# One of Lloyd's rounds: for each run and cluster, what kernels/centres/tallies.py calls its tally. #}
{% from "points/warehouse/points.sql" import by_cluster, cells, each, measured %}
WITH {{ cells(columns, gaps) }}, {{ measured("cells", axes, gaps, k) }}
SELECT
    [
        CAST(count(*) AS DOUBLE),
        sum(cost),
        {{ each("coalesce(sum(z# - list_extract(centres, (label - 1) * %d + #)), 0)" % (axes | length), axes) }}
        {%- for axis in axes %}, CAST({{ "count(*) - count(z%d)" % axis if axis in gaps else 0 }} AS DOUBLE){% endfor +%}
    ] AS tally,
    {{ by_cluster(k) }}
