{% extends "engine/run.sql" %}
{% from "statistics/cells.sql" import exact_numbers, levels, readable %}

{% block prepare %}
{{ exact_numbers(cells, is_remote=run.source.is_remote) -}}
{% for turn in turns %}
ties_{{ loop.index }} AS {{ "NOT " if run.source.is_remote }}MATERIALIZED (
WITH
{{ levels(turn, after=not run.source.is_remote and loop.index0 and "ties_%d" % loop.index0) }}
FROM ties
),
{% endfor %}
ties AS ({% for _ in turns %}{{ " UNION ALL " if not loop.first }}FROM ties_{{ loop.index }}{% endfor %}),
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ readable("result." ~ name, cells) ~ " AS " if name in ("mode", "min_text", "max_text") else "result." }}{{ name }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
