{# Rows without any segments, spread evenly along principal components that have these variances. #}
SELECT
    {% for variance in variances %}
    hash(md5(range || ' {{ loop.index }}')) % 10000 * sqrt({{ "%.4f" % variance }}) AS pc{{ loop.index }}{{ "," if not loop.last }}
    {% endfor %}
FROM range({{ count }})
