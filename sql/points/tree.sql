{# A dendrogram, whose leaves Python knows by their positions in the source. #}
{% extends "engine/columns.sql" %}

{% block prepare %}
{{ super() -}}
{% if id %}
id_list AS MATERIALIZED (SELECT list({{ id.sql }} ORDER BY __dbmine_position ASC) AS ids FROM __dbmine_numbered),
{% endif %}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ ('(FROM id_list)[result."%s" + 1]' if id and name.endswith("_id") else 'result."%s"') % name }} AS {{ (prefix ~ name) | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
