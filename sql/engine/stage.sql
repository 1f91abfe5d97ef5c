{# struct_extract needs a constant key, so the binder evaluates the probe before it reaches the next stage.
   The optimizer then drops that branch. #}
{% for name, sql in ctes.items() %}
{{ "WITH" if loop.first else "," }} {{ name }} AS NOT MATERIALIZED ({{ sql }})
{% endfor %}
SELECT * EXCLUDE (__dbmine_probed) FROM (
    SELECT struct_extract({probed: 1}, __dbmine_probe(json_object(
        {% for name, fact in facts.items() %}{{ name | literal }}, {{ fact }}{{ ", " if not loop.last }}{% endfor %}
    ))) AS __dbmine_probed
    WHERE false
    UNION ALL BY NAME
    FROM query(__dbmine_{{ next_stage }}({{ call | literal }}))
)
