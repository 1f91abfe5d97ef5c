{# For each run and cluster, the means of its members in the data's units. #}
{% from "points/warehouse/points.sql" import by_cluster, cells, each, measured %}
WITH {{ cells(columns, gaps) }}, {{ measured("cells", axes, gaps, k, each("x#", axes).split(", ")) }}
SELECT [{{ each("favg(x#)", axes) }}] AS middle, {{ by_cluster(k) }}
