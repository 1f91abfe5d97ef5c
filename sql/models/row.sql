{% macro values(place, type) %}CAST(result.levels[{{ place }}] AS {{ type }}[]){% endmacro %}
{% macro any_number(column) %}{{ "CAST('1970-01-01' AS %s)" % column.type if column.is_temporal else "CAST(0 AS DOUBLE)" }}{% endmacro %}

{# A model's columns, from a `result` of the shape `WRITTEN`. docs/model-format.md describes them. #}
{% macro model_row(function, format, features, groups) %}
    {{ function | literal }} AS algorithm,
    {{ format }} AS format,
    result.n_rows,
    result.n_skipped,
    map(result.statistic_names, result.statistic_values) AS statistics,
    result.warnings,
    result.description,
    struct_pack(
        target := struct_pack({{ features.target.sql }} := {{ values(1, features.target.type) if features.has_classes else any_number(features.target) }}),
        features := struct_pack(
            {% for column in features.columns %}
            {{ column.sql }} := {{ values(features.categories.index(column) + 2, "VARCHAR" if column.type.startswith("ENUM") else column.type)
                if column in features.categories else any_number(column) }}{{ "," if not loop.last }}
            {% endfor %}
        )
        {%- if groups %},
        group_by := struct_pack({% for column in groups %}{{ column.sql }} := true{{ ", " if not loop.last }}{% endfor %})
        {%- endif +%}
    ) AS signature,
    result.form,
    map(result.parameter_names, result.parameter_values) AS parameters
{% endmacro %}
