{# The constructs of a model's SQL that differ between engines. #}
{% import "fragments/values.sql" as values %}
{% macro name(text) %}{{ text | identifier }}{% endmacro %}
{% macro string(text) %}{{ text | literal }}{% endmacro %}
{# Without an exponent, digits are read as a DECIMAL. #}
{% macro double(digits) %}{{ digits }}{{ "e0" if "e" not in digits }}{% endmacro %}
{% macro type_name(type) %}{{ type }}{% endmacro %}
{% macro text(x) %}{{ values.exact("CAST(%s AS VARCHAR)" % x) }}{% endmacro %}
{% macro as_double(x) %}CAST({{ x }} AS DOUBLE){% endmacro %}
{% macro seconds(x) %}{{ values.seconds(x) }}{% endmacro %}
{% macro instant(seconds, type) %}{{ "to_timestamp(%s)" % seconds if "ZONE" in type else "make_timestamp(CAST(%s * 1e6 AS BIGINT))" % seconds }}{% endmacro %}
{% macro array(items) %}[{{ items | join(", ") }}]{% endmacro %}
{% macro item(array, place) %}({{ array }})[{{ place }}]{% endmacro %}
{% macro rounded(x) %}round({{ x }}){% endmacro %}
