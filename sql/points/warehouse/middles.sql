{# For each run and cluster, the means of its members in the data's units. #}
{% from "points/warehouse/points.sql" import cells, each, measured %}
WITH {{ cells(columns, gaps) }}, {{ measured("cells", axes, gaps, k, each("x#", axes).split(", ")) }}
SELECT run, label, [{{ each("favg(x#)", axes) }}] AS middle FROM measured GROUP BY run, label
