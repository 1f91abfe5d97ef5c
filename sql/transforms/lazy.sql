{# Applies a fitted transform to each row of a warehouse. With groups, their parameters are the table `__dbmine_fitted`. #}
{% from "fragments/groups.sql" import join_keys %}
SELECT
    {% for name, expression in outputs.items() %}
    {{ expression }}{{ " AS " ~ name | identifier if expression != name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
FROM (
    SELECT *{% for name, expression in shared.items() %}, {{ expression }} AS {{ name }}{% endfor +%}
    FROM {{ source.sql }} {{ join_keys("__dbmine_fitted", groups, key_types) }}
    {% if shared %}
    OFFSET computed_once()
    {% endif %}
)
