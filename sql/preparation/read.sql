SELECT {{ columns | map(attribute="sql") | join(", ") }} FROM {{ source.sql }}
