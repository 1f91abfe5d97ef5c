{# A sheet as a CSV file: numbers in full, and dates and times without the half that the sheet does not show. #}
COPY (
    SELECT
        {% for n in range(width) %}
        CASE
            WHEN truth{{ n }} IS NOT NULL AND text{{ n }} NOT IN ('true', 'false')
            THEN replace(regexp_replace(CAST(number{{ n }} AS VARCHAR), '\.0$', ''), '.', {{ decimal_mark | literal }})
            ELSE regexp_replace(text{{ n }}, '^1899-12-31 (\d\d:[\d:.]+)$|^(\d{4}-\d\d-\d\d) 00:00:00$', '\1\2')
        END{{ "," if not loop.last }}
        {% endfor %}
    FROM sheet
) TO {{ copy | literal }} (FORMAT csv, HEADER false)
