{# One row that changes with any value of `columns`, in whatever order the rows come. #}
{% from "transforms/lots/drawn.sql" import hashed %}
SELECT count(*) AS size, CAST(sum({{ hashed(0, columns, false) }} % {{ 2 ** 24 }}) AS BIGINT) AS checksum FROM {{ source.sql }}
