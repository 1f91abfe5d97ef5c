{# Runs here, for the hashes by which DuckDB breaks ties between the strata of a `census`. #}
{% from "transforms/hashes.sql" import hashed %}
SELECT {{ hashed(strata) }} AS stratum
FROM (SELECT {% for column in strata %}CAST(key_{{ loop.index }} AS {{ column.type }}) AS {{ column.sql }}{{ ", " if not loop.last }}{% endfor %} FROM census)
