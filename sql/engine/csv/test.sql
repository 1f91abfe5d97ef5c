{# Whether columns have formats: a row per pair in `tests`. Stacked, so that the plan does not grow with the columns. #}
WITH cells AS (
    SELECT __dbmine_name AS name, __dbmine_cell AS cell
    FROM (SELECT {{ names | map("identifier") | join(", ") }} FROM ({{ cells }}){{ " LIMIT %d" % lines if lines }})
    UNPIVOT (__dbmine_cell FOR __dbmine_name IN (COLUMNS(*)))
),
judged AS (
    SELECT
        name, format, cell,
        CASE format
            {% for number, format in formats.items() %}
            WHEN {{ number }} THEN {{ format.fits("cell") }}
            {% endfor %}
        END AS fits,
        CASE format
            {% for number, format in formats.items() %}
            WHEN {{ number }} THEN {{ format.mark.replace("{}", "cell") }}
            {% endfor %}
        END AS mark
    FROM cells JOIN tests USING (name)
)
SELECT
    name, format,
    count(*) FILTER (fits) AS fitting,
    count(mark) AS marked,
    coalesce(min(mark) = max(mark), true) AS marks_agree,
    coalesce(bool_and(CASE WHEN NOT fits THEN list_contains({{ markers | literal }}, cell) END), true) AS rest_is_missing,
    list(DISTINCT cell) FILTER (CASE WHEN NOT fits THEN list_contains({{ markers | literal }}, cell) END) AS markers
FROM judged
GROUP BY name, format
