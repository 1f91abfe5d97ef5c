{# Spark's own SQL, for models and for translated statements. #}
{% macro name(text) %}`{{ text | replace("`", "``") }}`{% endmacro %}
{# Spark would replace ${...} by a variable, even inside a string. #}
{% macro string(text) %}'{{ text | replace("\\", "\\\\") | replace("'", "\\'") | replace("$", "\\u0024") }}'{% endmacro %}
{% macro double(digits) %}{{ digits }}D{% endmacro %}
{% macro type_name(type) %}{{ "TIMESTAMP" if "ZONE" in type else "TIMESTAMP_NTZ" if "TIMESTAMP" in type else type }}{% endmacro %}
{% macro text(x) %}CAST({{ x }} AS STRING){% endmacro %}
{% macro as_double(x) %}CAST({{ x }} AS DOUBLE){% endmacro %}
{# Neither depends on the session's time zone. #}
{% macro seconds(x) %}
if(typeof({{ x }}) = 'timestamp', unix_micros(CAST({{ x }} AS TIMESTAMP)) / 1e6, double(CAST(CAST({{ x }} AS TIMESTAMP_NTZ) - TIMESTAMP_NTZ '1970-01-01' AS DECIMAL(20, 6))))
{%- endmacro %}
{% macro instant(seconds, type) %}
{% set micros = "CAST(rint(%s * 1e6) AS BIGINT)" % seconds %}
{{ "timestamp_micros(%s)" % micros if "ZONE" in type else "(TIMESTAMP_NTZ '1970-01-01' + INTERVAL '0.000001' SECOND * %s)" % micros }}
{%- endmacro %}
{% macro array(items) %}array({{ items | join(", ") }}){% endmacro %}
{% macro item(array, place) %}element_at({{ array }}, {{ place }}){% endmacro %}
{% macro rounded(x) %}rint({{ x }}){% endmacro %}

{# Each of these stands in for the DuckDB function or construct that it is named after. #}
{% macro for_isfinite(x) %}(abs({{ x }}) < double('Infinity')){% endmacro %}
{% macro for_isinf(x) %}(abs({{ x }}) = double('Infinity')){% endmacro %}
{% macro for_epoch(x) %}{{ seconds(x) }}{% endmacro %}
{% macro for_epoch_us(x) %}
if(typeof({{ x }}) = 'timestamp', unix_micros(CAST({{ x }} AS TIMESTAMP)), CAST(CAST(CAST({{ x }} AS TIMESTAMP_NTZ) - TIMESTAMP_NTZ '1970-01-01' AS DECIMAL(20, 6)) * 1000000 AS BIGINT))
{%- endmacro %}
{% macro for_strlen(x) %}octet_length({{ x }}){% endmacro %}
{% macro for_list_inner_product(a, b) %}aggregate(zip_with({{ a }}, {{ b }}, (x, y) -> x * y), 0D, (x, y) -> x + y){% endmacro %}
{% macro for_computed_once() %}0{% endmacro %}
{% macro for_map_share(map, key) %}try_element_at(CAST({{ map }} AS MAP<STRING, DOUBLE>), {{ text(key) }}){% endmacro %}
{% macro for_map_size(map) %}cardinality({{ map }}){% endmacro %}
{% macro for_list_extract(list, place) %}try_element_at({{ list }}, CAST({{ place }} AS INT)){% endmacro %}
{# Spark's gives a BIGINT. #}
{% macro for_floor(x) %}if(abs({{ x }}) < 9e18, double(floor({{ x }})), double({{ x }})){% endmacro %}
{% macro for_favg(x) %}if(min({{ x }}) = max({{ x }}), min({{ x }}), avg({{ x }})){% endmacro %}
{% macro for_var_pop(x) %}if(min({{ x }}) = max({{ x }}), 0D, var_pop({{ x }})){% endmacro %}
{% macro for_error(message) %}raise_error(concat({{ message }}, ' [dbmine]')){% endmacro %}
{# A collated column is read through a cast. #}
{% macro for_binary_collation(x) %}{{ x }}{% endmacro %}
{% macro for_float_text(x) %}
if({{ x }} = rint({{ x }}) AND abs({{ x }}) < 1e16, CAST({{ x }} AS BIGINT) || '.0', replace(CAST({{ x }} AS STRING), 'Infinity', 'inf'))
{%- endmacro %}
{% macro for_instant_text(x) %}(CAST(TIMESTAMP_NTZ '1970-01-01' + INTERVAL '0.000001' SECOND * unix_micros({{ x }}) AS STRING) || '+00'){% endmacro %}
{% macro for_unpivot(rows, value, label, names) %}{{ rows }} UNPIVOT ({{ value }} FOR {{ label }} IN ({{ names | join(", ") }})){% endmacro %}
{# Side by side, two generators would give every pair. #}
{% macro for_unnests(lists, names) %}inline(arrays_zip({{ lists | join(", ") }})) AS ({{ names | join(", ") }}){% endmacro %}
{# How many of an ascending list are at most x, by a binary search. DuckDB has no such function. #}
{% macro for_cuts_reached(x, cuts) %}
aggregate(sequence(CAST(log2(greatest(size({{ cuts }}), 1) + 0.5D) AS INT), 0, -1), 0, (__dbmine_n, __dbmine_bit) ->
if(get({{ cuts }}, __dbmine_n + shiftleft(1, __dbmine_bit) - 1) <= {{ x }}, __dbmine_n + shiftleft(1, __dbmine_bit), __dbmine_n))
{%- endmacro %}
{# A BIGINT. xxhash64 passes over a NULL, and so would not tell where it is. #}
{% macro for_hash_of() %}xxhash64({% for x in varargs %}{{ x }}, isnull({{ x }}){{ ", " if not loop.last }}{% endfor %}){% endmacro %}
{% macro for_numbers_below(count) %}explode(sequence(0, {{ count }} - 1)){% endmacro %}
{# Keys and values in turn. #}
{% macro for_map_of() %}map({{ varargs | join(", ") }}){% endmacro %}
{% macro for_make_timestamp(micros) %}(TIMESTAMP_NTZ '1970-01-01' + INTERVAL '0.000001' SECOND * {{ micros }}){% endmacro %}
{% macro for_to_timestamp(seconds) %}{{ instant(seconds, "ZONE") }}{% endmacro %}
{% macro for_list_compact(list) %}array_compact({{ list }}){% endmacro %}
{% macro for_distinct_list(x) %}collect_set({{ x }}){% endmacro %}
{% macro for_row_tag() %}monotonically_increasing_id(){% endmacro %}
{% macro for_share_of(x, count) %}pmod(hash({{ x }}), {{ count }}){% endmacro %}
{# A number above 0 and up to 1 that follows from a salt and these DOUBLEs. DuckDB has no such function. #}
{% macro for_chance_of(salt) %}(((xxhash64({{ salt }}, {{ varargs | join(", ") }}) & 9007199254740991) + 1) / 9007199254740992D){% endmacro %}
{# x itself. What stands twice gets a method of its own, and Java leaves methods of over 8,000 bytes uncompiled. #}
{% macro for_compiled_apart(x) %}least({{ x }}, {{ x }}){% endmacro %}
