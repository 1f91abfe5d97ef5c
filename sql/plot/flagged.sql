{# The outliers with the highest scores. #}
{% from "plot/values.sql" import measured %}
SELECT {% for column in columns %}{{ measured(column) }} AS x{{ loop.index0 }}, {% endfor %}{{ reason.sql }} AS reason, count(*) OVER () AS flagged
FROM {{ rows }}
WHERE {{ flag.sql }}
ORDER BY {{ score.sql }} DESC NULLS LAST
LIMIT {{ most }}
