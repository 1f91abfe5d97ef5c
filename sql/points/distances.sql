{# A run on a table of distances. Python knows an id by its number in the order of all ids. #}
{% extends "engine/run.sql" %}
{% from "fragments/values.sql" import number, value %}

{% block prepare %}
ids AS MATERIALIZED (
    SELECT id, CAST(row_number() OVER (ORDER BY id ASC) - 1 AS INTEGER) AS number
    FROM (SELECT DISTINCT {{ value(a) }} AS id FROM grouped UNION SELECT DISTINCT {{ value(b) }} FROM grouped)
    WHERE id IS NOT NULL
),
id_list AS MATERIALIZED (SELECT list(id ORDER BY number ASC) AS ids FROM ids),
pairs AS NOT MATERIALIZED (
    SELECT __dbmine_group AS group_id, one.number AS a, other.number AS b, {{ number(distance) }} AS distance
    FROM grouped
    LEFT JOIN ids AS one ON one.id = grouped.{{ a.sql }}
    LEFT JOIN ids AS other ON other.id = grouped.{{ b.sql }}
),
names AS NOT MATERIALIZED (SELECT number, CAST(id AS VARCHAR) AS name FROM ids),
{% endblock %}

{% block columns %}
    {% for name in run.shape.columns %}
    {{ ('(FROM id_list)[result."%s" + 1]' if name == "id" or name.endswith("_id") else 'result."%s"') % name }} AS {{ (prefix ~ name) | identifier }}{{ "," if not loop.last }}
    {% endfor %}
{% endblock %}
