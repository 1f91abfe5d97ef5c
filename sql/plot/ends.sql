{# For each of the columns: how many finite values it has, how far they range, and for integers how many differ. #}
{% from "plot/values.sql" import measured %}
SELECT
    [{% for column in columns %}count({{ measured(column) }}), {% endfor %}] AS counts,
    [{% for column in columns %}max({{ measured(column) }}) - min({{ measured(column) }}), {% endfor %}] AS spans,
    [{% for column in columns %}{{ "count(DISTINCT %s)" % column.sql if column.is_integer else "NULL" }}, {% endfor %}] AS different
FROM {{ rows }}
GROUP BY ()
