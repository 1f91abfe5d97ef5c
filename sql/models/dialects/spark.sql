{% macro name(text) %}`{{ text | replace("`", "``") }}`{% endmacro %}
{# Spark would replace ${...} by a variable, even inside a string. #}
{% macro string(text) %}'{{ text | replace("\\", "\\\\") | replace("'", "\\'") | replace("$", "\\u0024") }}'{% endmacro %}
{% macro double(digits) %}{{ digits }}D{% endmacro %}
{% macro type_name(type) %}{{ "TIMESTAMP" if "ZONE" in type else "TIMESTAMP_NTZ" if "TIMESTAMP" in type else type }}{% endmacro %}
{% macro text(x) %}CAST({{ x }} AS STRING){% endmacro %}
{% macro as_double(x) %}CAST({{ x }} AS DOUBLE){% endmacro %}
{# Right where the session's time zone is UTC, or the column has one. #}
{% macro seconds(x) %}CAST(CAST({{ x }} AS TIMESTAMP) AS DOUBLE){% endmacro %}
{% macro instant(seconds, type) %}CAST({{ seconds }} AS TIMESTAMP){% endmacro %}
{% macro array(items) %}array({{ items | join(", ") }}){% endmacro %}
{% macro item(array, place) %}element_at({{ array }}, {{ place }}){% endmacro %}
{% macro rounded(x) %}rint({{ x }}){% endmacro %}
