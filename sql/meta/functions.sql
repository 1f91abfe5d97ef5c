FROM (VALUES
    {% for f in functions %}
    ({{ [f.name, f.family, f.summary, f.signature, f.example] | map("literal") | join(", ") }}){{ "," if not loop.last }}
    {% endfor %}
) AS functions(name, family, description, signature, example)
