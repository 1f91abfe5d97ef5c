{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, [column]) }}
SELECT
    count(x0) AS count,
    min(x0) AS low,
    max(x0) AS high,
    bool_and(x0 = floor(x0)) AS is_whole
    {%- if shares %},
    quantile_cont(x0, {{ shares | literal }}) AS quantiles
    {%- endif +%}
FROM picked
