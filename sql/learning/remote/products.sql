{# Adds `present` and `products` as in tallies/cross_products.sql, if all categories are crossed.
   The columns `uncentered` are taken as they are. #}
{% extends "learning/remote/cells.sql" %}
{% from "fragments/training.sql" import plain_terms, triangle %}
{% set last = numbers | length * degree + 1 %}
{% set firsts = range(1, last + 1, degree) %}

{% block values %}
{% if crossed == categories %}
{{ plain_terms(problem.features, dict(centers, **dict.fromkeys(uncentered, 0.0)), degree) }}
{% endif %}
{% endblock %}

{% block sums %}
{% if crossed == categories %}
    [{% for term in firsts[:-1] %}count(t{{ term }}), {% endfor %}count(*)] AS present,
{{ triangle(last, "weight" if is_weighted) }} AS products,
{% endif %}
{% endblock %}

{% block keys %}
{% if crossed == categories and numbers %}, {% for term in firsts[:-1] %}{{ " AND " if not loop.first }}t{{ term }} IS NOT NULL{% endfor %}{% endif %}
{% endblock %}
