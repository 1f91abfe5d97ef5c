{# A run that is fed its source's columns as they are, and whose result is what the algorithm returns. #}
{% extends "engine/run.sql" %}

{% block prepare %}
{% for name in run.feeds %}
{{ name }} AS NOT MATERIALIZED (SELECT __dbmine_group AS group_id, * FROM grouped),
{% endfor %}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}result.{{ name | identifier }}{{ ", " if not loop.last }}{% endfor +%}
{% endblock %}
