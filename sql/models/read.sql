{# A run that is fed a table of models. Its result's column `labels` gets the target's type. #}
{% extends "engine/run.sql" %}

{% block prepare %}
models AS NOT MATERIALIZED (
    SELECT
        __dbmine_group AS cohort,
        CAST(format AS BIGINT) AS format,
        [
            {{ "CAST(signature.target.%s AS VARCHAR[])" % features.target.sql if features.has_classes else "CAST([] AS VARCHAR[])" }}
            {%- for column in features.categories %},
            CAST(signature.features.{{ column.sql }} AS VARCHAR[])
            {%- endfor +%}
        ] AS levels,
        CAST(form AS VARCHAR) AS form,
        map_keys(parameters) AS parameter_names,
        map_values(parameters) AS parameter_values
        {%- block keys %}{% endblock +%}
    FROM grouped
),
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ "CAST(result.%s AS %s)" % (name | identifier, features.target.type) if name == labels else "result." ~ name | identifier }} AS {{ name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
