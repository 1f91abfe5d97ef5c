{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import categories %}

{% block prepare %}
{{ categories(run.reads) -}}
{% if "crosstabs" in run.feeds %}
crosstabs AS (
{% include "tallies/crosstabs.sql" %}
),
{% elif run.source.is_remote %}
pair_cells AS (
{% include "tallies/pair_cells.sql" %}
),
pair_measures AS (
{% include "tallies/pair_measures.sql" %}
),
{% endif %}
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ "CAST(result.%s AS %s) AS %s" % (name, types[name], name) if name in types else "result." ~ name }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
