{# Each group of the source once, as the texts key_1, key_2... #}
{% from "fragments/values.sql" import category, value %}
SELECT {% for column in groups %}{{ category(column) }} AS key_{{ loop.index }}{{ ", " if not loop.last }}{% endfor +%}
FROM (SELECT DISTINCT {% for column in groups %}{{ value(column) }} AS {{ column.sql }}{{ ", " if not loop.last }}{% endfor %} FROM {{ source.sql }})
