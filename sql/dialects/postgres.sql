{# PostgreSQL's own SQL, for models and for translated statements. #}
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

{# Each of these stands in for the DuckDB function or construct that it is named after. #}
{% macro for_isfinite(x) %}(abs({{ x }}) < 'Infinity'::float8){% endmacro %}
{% macro for_isinf(x) %}(abs({{ x }}) = 'Infinity'::float8){% endmacro %}
{% macro for_epoch(x) %}{{ seconds(x) }}{% endmacro %}
{% macro for_epoch_us(x) %}CAST(extract(epoch FROM {{ x }}) * 1000000 AS bigint){% endmacro %}
{# Neither DuckDB nor Spark has these two. #}
{% macro for_least_mode(x) %}mode() WITHIN GROUP (ORDER BY {{ x }}){% endmacro %}
{% macro for_texts_at(x, shares) %}CAST(percentile_disc({{ shares }}) WITHIN GROUP (ORDER BY {{ x }}) AS text[]){% endmacro %}
{% macro for_log10(x) %}log10({{ x }}){% endmacro %}
{% macro for_strlen(x) %}octet_length({{ x }}){% endmacro %}
{% macro for_bit_count(x) %}bit_count(int8send({{ x }})){% endmacro %}
{# The planner evaluates what it can of the arguments of unnest, errors included, so they come from a subquery. #}
{% macro for_list_inner_product(a, b) %}
(SELECT sum(x * y) FROM (SELECT unnest(xs) AS x, unnest(ys) AS y FROM (SELECT {{ a }} AS xs, {{ b }} AS ys OFFSET 0) AS lists) AS terms)
{%- endmacro %}
{# As a subquery's OFFSET, it keeps the columns from being worked out anew at each use. A bare 0 would rule out parallel plans. #}
{% macro for_computed_once() %}'0'{% endmacro %}
{# A MAP is a jsonb object here. `map_share` finds a number by its key's text. #}
{% macro for_map_share(map, key) %}CAST({{ map }} ->> {{ text(key) }} AS float8){% endmacro %}
{% macro for_map_size(map) %}jsonb_array_length(jsonb_path_query_array({{ map }}, '$.*')){% endmacro %}
{% macro for_list_extract(list, place) %}{{ item(list, place) }}{% endmacro %}
{# Equal values keep their mean and have no variance, which the server's own sums miss by a rounding error. #}
{% macro for_favg(x) %}CASE WHEN min({{ x }}) = max({{ x }}) THEN min({{ x }}) ELSE sum({{ x }}) / count({{ x }}) END{% endmacro %}
{% macro for_var_pop(x) %}CASE WHEN min({{ x }}) = max({{ x }}) THEN 0 ELSE var_pop({{ x }}) END{% endmacro %}
{# A cast that fails, and quotes the message. Unlike ||, concat is not evaluated while planning. #}
{% macro for_error(message) %}CAST(concat({{ message }}, ' [dbmine]') AS boolean){% endmacro %}
{% macro for_integer_division(a, b) %}({{ a }} / {{ b }}){% endmacro %}
{# IS NOT DISTINCT FROM would rule out a hash join. #}
{% macro for_not_distinct(a, b) %}(ARRAY[{{ a }}] = ARRAY[{{ b }}]){% endmacro %}
{% macro for_binary_collation(x) %}({{ x }} COLLATE "C"){% endmacro %}
{% macro for_float_text(x) %}
CASE WHEN {{ x }} = floor({{ x }}) AND abs({{ x }}) < 1e16 THEN CAST({{ x }} AS bigint) || '.0' ELSE replace(CAST({{ x }} AS text), 'Infinity', 'inf') END
{%- endmacro %}
{% macro for_unpivot(rows, value, label, names) %}
(SELECT * FROM (SELECT *, unnest({{ array(names | map("literal")) }}) AS {{ label }}, unnest({{ array(names) }}) AS {{ value }} FROM {{ rows }}) AS cells WHERE {{ value }} IS NOT NULL) AS cells
{%- endmacro %}
{# How many of an ascending list are at most x. DuckDB has no such function. #}
{% macro for_cuts_reached(x, cuts) %}width_bucket({{ x }}, {{ cuts }}){% endmacro %}
{# A BIGINT. The hashes of numbers and of rows have only 32 bits, and that of text has 64. #}
{% macro for_hash_of() %}hashtextextended(CAST(ROW({{ varargs | join(", ") }}) AS text), 0){% endmacro %}
{% macro for_numbers_below(count) %}generate_series(0, {{ count }} - 1){% endmacro %}
{# Keys and values in turn. A function takes at most 100 arguments. #}
{% macro for_map_of() %}({% for batch in varargs | batch(100) %}{{ " || " if not loop.first }}jsonb_build_object({{ batch | join(", ") }}){% endfor %}){% endmacro %}
{% macro for_make_timestamp(micros) %}(TIMESTAMP '1970-01-01' + CAST({{ micros }} || ' microseconds' AS interval)){% endmacro %}
{% macro for_list_compact(list) %}array_remove({{ list }}, NULL){% endmacro %}
{% macro for_distinct_list(x) %}array_agg(DISTINCT {{ x }}) FILTER (WHERE {{ x }} IS NOT NULL){% endmacro %}
{# Tells rows apart within one statement. #}
{% macro for_row_tag() %}row_number() OVER (){% endmacro %}
{# Which of `count` machines' shares a value belongs to. Here there is one machine. #}
{% macro for_share_of(x, count) %}0{% endmacro %}
{# A number above 0 and up to 1 that follows from a salt and these DOUBLEs. DuckDB has no such function. #}
{% macro for_chance_of(salt) %}
(((hash_array_extended({{ array([salt ~ ".5"] + varargs | list) }}, {{ salt }}) & 9007199254740991) + 1) / '9007199254740992'::float8)
{%- endmacro %}
{% macro for_compiled_apart(x) %}{{ x }}{% endmacro %}
