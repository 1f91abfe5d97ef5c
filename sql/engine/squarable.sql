{# A run whose numeric columns stay in a warehouse, where `squarable` has their finite values.
   PostgreSQL would end an overflowing sum without naming its column. #}
{% extends "engine/numbers.sql" %}
{% from "fragments/values.sql" import refuse %}

{% block prepare %}
{{ super() -}}
squarable AS (
    SELECT
        group_id
        {%- for column in run.reads %},
        {% set x = "x%d" % loop.index %}
        {% if column.is_float or column.is_temporal %}
        CASE WHEN abs({{ x }}) < 1e140 THEN {{ x }} WHEN isfinite({{ x }}) THEN {{ refuse(function, 'column "%s" %s' % (column.name, too_large)) }} END AS {% endif %}{{ x }}
        {%- endfor +%}
    FROM numbers
),
{% endblock %}
