{# A run over `training` whose `positive` comes back in the target's type. #}
{% extends "learning/training.sql" %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ "CAST(result.positive AS %s) AS positive" % problem.features.target.type if name == "positive" else "result." ~ name | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
