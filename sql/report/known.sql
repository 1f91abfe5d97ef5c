{% from "fragments/values.sql" import present_number, value %}
FROM {{ rows }} WHERE {% if has_classes %}{{ value(target) }} IS NOT NULL{% else %}isfinite({{ present_number(target) }}){% endif %}
