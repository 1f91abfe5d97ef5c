{% from "plot/values.sql" import picked %}
WITH {{ picked(rows, columns, level) }},
usable AS NOT MATERIALIZED (
    FROM picked{% for _ in columns if complete %} {{ "WHERE" if loop.first else "AND" }} x{{ loop.index0 }} IS NOT NULL{% endfor +%}
)
SELECT * EXCLUDE (lot), (SELECT count(*) FROM usable) AS usable
FROM (SELECT *, hash(row_number() OVER ()) AS lot FROM usable)
ORDER BY lot ASC
LIMIT {{ size }}
