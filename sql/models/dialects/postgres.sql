{% macro name(text) %}{{ text | identifier }}{% endmacro %}
{# An escape string means the same under any standard_conforming_strings. #}
{% macro string(text) %}{{ "E" if "\\" in text }}{{ text | replace("\\", "\\\\") | literal }}{% endmacro %}
{% macro double(digits) %}'{{ digits }}'::float8{% endmacro %}
{% macro type_name(type) %}{{ {"DOUBLE": "float8", "FLOAT": "float4"}.get(type, type.split("_")[0]) }}{% endmacro %}
{% macro text(x) %}CAST({{ x }} AS text){% endmacro %}
{% macro as_double(x) %}CAST({{ x }} AS float8){% endmacro %}
{% macro seconds(x) %}CAST(extract(epoch FROM {{ x }}) AS float8){% endmacro %}
{% macro instant(seconds, type) %}(to_timestamp({{ seconds }}){{ " AT TIME ZONE 'UTC'" if "ZONE" not in type }}){% endmacro %}
{% macro array(items) %}ARRAY[{{ items | join(", ") }}]{% endmacro %}
{% macro item(array, place) %}({{ array }})[{{ place }}]{% endmacro %}
{% macro rounded(x) %}round({{ x }}){% endmacro %}
