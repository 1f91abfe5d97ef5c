{% from "fragments/trees.sql" import descended %}
{# The rows of the next level. #}
{{ descended(rows, numbers, categories) }}
