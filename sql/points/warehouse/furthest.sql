{# The `count` points of one run that are furthest from their centres. Of equals they are the first by their values. #}
{% from "points/warehouse/points.sql" import cells, each, measured %}
{% set order = "ORDER BY cost DESC, " ~ each("z# ASC NULLS LAST", axes) %}
WITH {{ cells(columns, gaps) }}, {{ measured("cells", axes, gaps, k) }}
SELECT run, row_number() OVER (PARTITION BY run {{ order }}) AS place, cost, label, [{{ each("z#", axes) }}] AS point
FROM (SELECT run, cost, label, {{ each("z#", axes) }} FROM measured {{ order }} LIMIT {{ count }})
