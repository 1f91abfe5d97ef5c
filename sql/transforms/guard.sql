{% from "fragments/values.sql" import refuse, value %}
{# The expression, unless a value would be lost for want of a fitted parameter. #}
{% macro guarded(function, expression, essentials, label, is_grouped, partner=None) %}
CASE
{% for column, parameter in essentials %}
        WHEN {{ parameter }} IS NULL AND {{ value(column) }} IS NOT NULL THEN {{ refuse(
            function, label ~ (' has no row with finite values of both "%s" and "' % partner.name if partner else ' has no finite value of "') ~ column.name ~ '" to fit on' ~ (" for one of the groups" if is_grouped else "")) }}
{% endfor %}
        ELSE {{ expression }} END
{%- endmacro %}
