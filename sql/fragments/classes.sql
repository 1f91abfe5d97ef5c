{% from "fragments/values.sql" import category, number %}

{# The CTE `name`, with `group_id`, the target if there is one as `label` (text if it has classes),
   and columns of `grouped` as the DOUBLEs x1, x2... and the texts c1, c2... #}
{% macro labelled(name, target, numbers=(), categories=(), has_classes=true) %}
{{ name }} AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS group_id
        {%- if target and has_classes %}, {{ category(target) }} AS label
        {%- elif target %}, {{ number(target) }} AS label{% endif %}
        {%- for column in numbers %}, {{ number(column) }} AS x{{ loop.index }}{% endfor %}
        {%- for column in categories %}, {{ category(column) }} AS c{{ loop.index }}{% endfor +%}
    FROM grouped
),
{% endmacro %}
