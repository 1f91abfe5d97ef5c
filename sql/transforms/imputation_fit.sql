{% if not table.is_remote %}
WITH __dbmine_training AS {{ "NOT " if table.stable }}MATERIALIZED (FROM {{ table.sql }})
{% endif %}
{% if centers %}
SELECT *, CAST(NULL AS VARCHAR) AS mode FROM (
{{ centers }}
)
{% endif %}
{% if centers and modes %}
UNION ALL
{% endif %}
{% if modes %}
FROM (
{{ modes }}
)
{% endif %}
