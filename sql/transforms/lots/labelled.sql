{# Each row gets the label of the stretch of its cell that its lot falls in: the cell's own in `__dbmine_stretches`,
   or else `usual` ones. Without `added` columns, the rows with a label above 0 are kept. #}
{% from "fragments/values.sql" import named %}
{% from "transforms/lots/drawn.sql" import lots %}
{% set kept = source.untouched.values() | join(", ") ~ ", " %}
{% macro list(name, type) %}
{% set own = "CAST(%s AS %s[])" % (usual[name] | literal, type) %}
{{ "coalesce(__dbmine_%s, %s)" % (name, own) if urn.groups or urn.strata else own }}
{%- endmacro %}
SELECT {{ named(source.untouched) }}{{ ", " ~ named(added) if added }}
FROM (
    SELECT {{ kept }}list_extract({{ list("labels", "INTEGER") }}, cuts_reached(__dbmine_lot, {{ list("cutoffs", "BIGINT") }}) + 1) AS __dbmine_label
    FROM {{ lots(urn, source.sql, kept, has_copies) }}{{ " LEFT JOIN __dbmine_stretches USING (__dbmine_cell)" if urn.groups or urn.strata }}
)
{% if not added %}
WHERE __dbmine_label > 0
{% endif %}
