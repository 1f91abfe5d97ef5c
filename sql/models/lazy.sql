{# Scores each row of a warehouse. `__dbmine_output_0`... and `__dbmine_decided` stand for the models' own SQL.
   Each step is worked out once for a row. #}
{% from "fragments/groups.sql" import join_keys %}
{% from "fragments/values.sql" import category, from_number, instant_type, named, number %}
{% set kept = source.untouched.values() | join(", ") %}
{% set places = range(classes | length) %}
{% macro each(pattern) %}{% for place in places %}{{ pattern.replace("#", place | string) }}{{ ", " if not loop.last }}{% endfor %}{% endmacro %}
{% macro share(place) %}
{{ "CAST(CAST(__dbmine_s0 = %s AS INTEGER) AS DOUBLE)" % place if kind == "verdict" else "__dbmine_p%s" % place }}
{%- endmacro %}
{% macro class(place) %}CAST({{ classes[place] | literal }} AS {{ target.type }}){% endmacro %}
WITH __dbmine_inputs AS NOT MATERIALIZED (
    SELECT
        {{ kept }}{{ ", __dbmine_model" if keys }}
        {%- for column in numbers %}, {{ number(column) }} AS __dbmine_x{{ loop.index0 }}{% endfor %}
        {%- for column in categories %}, {{ category(column) if column.type == "UUID" else column.sql }} AS __dbmine_c{{ loop.index0 }}{% endfor +%}
    FROM {{ source.sql }} {{ join_keys("__dbmine_models", keys, key_types) }}
    OFFSET computed_once()
),
__dbmine_scores AS NOT MATERIALIZED (
    SELECT
        {{ kept }}
        {%- for _ in outputs %}, __dbmine_output_{{ loop.index0 }} AS __dbmine_{{ "p" if kind == "probabilities" else "s" }}{{ loop.index0 }}{% endfor +%}
    FROM __dbmine_inputs
    OFFSET computed_once()
)
{% if kind == "value" %}
SELECT {{ named(source.untouched) }}, {{ from_number("__dbmine_s0", instant_type(target)) if target.is_temporal else "__dbmine_s0" }} AS {{ added.prediction | identifier }}
FROM __dbmine_scores
{% else %}
{% if kind == "logits" %}
, __dbmine_odds AS NOT MATERIALIZED (
    {# PostgreSQL raises an error where exp would underflow. #}
    SELECT {{ kept }}, {{ each("CASE WHEN __dbmine_s# - __dbmine_top < -700 THEN 0 ELSE exp(__dbmine_s# - __dbmine_top) END AS __dbmine_e#") }}
    FROM (SELECT *, greatest(__dbmine_s0, {{ each("__dbmine_s#") }}) AS __dbmine_top FROM __dbmine_scores OFFSET computed_once())
    OFFSET computed_once()
),
__dbmine_shares AS NOT MATERIALIZED (
    SELECT {{ kept }}, {{ each("__dbmine_e# / __dbmine_total AS __dbmine_p#") }}
    FROM (
        SELECT *, {% for batch in places | batch(40) %}{{ " + " if not loop.first }}(__dbmine_e{{ batch | join(" + __dbmine_e") }}){% endfor %} AS __dbmine_total
        FROM __dbmine_odds
        OFFSET computed_once()
    )
)
{% endif %}
SELECT
    {{ named(source.untouched) }},
    list_extract([{% for place in places %}{{ class(place) }}{{ ", " if not loop.last }}{% endfor %}], __dbmine_label + 1) AS {{ added.prediction | identifier }},
    CASE WHEN __dbmine_label IS NOT NULL THEN map_of(
        {%- for place in places %}{{ class(place) }}, {{ share(place) }}{{ ", " if not loop.last }}{% endfor -%}
    ) END AS {{ added.probabilities | identifier }},
    {{ share("__dbmine_label") if kind == "verdict" else "list_extract([%s], __dbmine_label + 1)" % each("__dbmine_p#") }} AS {{ added.confidence | identifier }},
    {{ "CAST(NULL AS DOUBLE)" if positive is none else share(positive) }} AS {{ added.score | identifier }}
FROM (
    SELECT *,
    {% if kind == "verdict" %}
        CASE WHEN __dbmine_s0 IS NOT NULL THEN {{ positive if is_always_positive else "__dbmine_s0" }} END
    {% else %}
        CASE WHEN __dbmine_p0 IS NOT NULL THEN __dbmine_decided END
    {% endif %}
        AS __dbmine_label
    FROM {{ "__dbmine_shares" if kind == "logits" else "__dbmine_scores" }}
    OFFSET computed_once()
)
{% endif %}
