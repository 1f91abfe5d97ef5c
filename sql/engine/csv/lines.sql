{# A text file's lines. A line ends at U+0001. #}
read_csv(
    {{ path | literal }}, delim := chr(1), quote := '', escape := '', comment := '', skip := 0,
    hive_partitioning := false, strict_mode := false, encoding := {{ encoding | literal }},
{% if first_as_name %}
    header := true, all_varchar := true, sample_size := 1, files_to_sniff := 1, ignore_errors := true)
{% else %}
    header := false, auto_detect := false, columns := {line: 'VARCHAR'})
{% endif %}
