WITH __dbmine_training AS {{ "NOT " if source.stable }}MATERIALIZED (FROM {{ source.sql }})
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
