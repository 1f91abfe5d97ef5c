{# Whether a number is finite, where `bound` stands for infinity, if anything does. A planner can estimate this form. #}
{% macro within(x, bound) %}{{ "%s > %s AND %s < %s" % (x, (-bound) | literal, x, bound | literal) if bound else x ~ " IS NOT NULL" }}{% endmacro %}
