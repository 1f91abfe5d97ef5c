{# For each of `names`: whether all of the first rows of `training` have a value of their own. #}
SELECT {% for name in names %}count(DISTINCT {{ name }}) = count(*) AS {{ name }}{{ ", " if not loop.last }}{% endfor +%}
FROM (SELECT {{ names | join(", ") }} FROM training WHERE target IS NOT NULL LIMIT {{ rows }}) AS first_rows
