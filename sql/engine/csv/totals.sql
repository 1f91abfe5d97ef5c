{# The last row's first cell, if it says "total" and no other row's does. #}
{% set is_total = "regexp_full_match(cell, '(?i)((grand )?totals?|sum|summe|gesamt):?')" %}
SELECT last(cell) FROM (SELECT {{ first | identifier }} AS cell FROM ({{ cells }}))
HAVING last({{ is_total }}) AND count(*) FILTER ({{ is_total }}) = 1
