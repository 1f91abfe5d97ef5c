{# From `levels`, for the columns in `worded`: the CTEs `markers`, of text that stands for a missing value,
   and `variants`, of text that is another spelling of `meant`. #}
words AS (
    SELECT
        *,
        bare IN (
            '', '?', '??', '???', '-', '--', '---', '.', 'na', 'n/a', 'n.a.', '#n/a', '<na>', 'nan', 'null', '(null)', '\n',
            'missing', 'unknown', 'undefined', 'not available', '(blank)', '0000-00-00'
        ) AND x NOT IN ('Na', 'Nan') AS is_marker
    FROM (SELECT *, lower(trim(x, ' ' || chr(9) || chr(10) || chr(13) || chr(160))) AS bare FROM levels)
    WHERE name IN CAST({{ worded | literal }} AS VARCHAR[])
),
-- NA is a value among codes of two capitals, and so is a minus beside a plus.
markers AS (
    SELECT group_id, name, x, frequency
    FROM words JOIN (
        SELECT group_id, name, bool_and(is_marker OR (strlen(x) = 2 AND x SIMILAR TO '[A-Z]+')) AS are_codes, bool_or(x = '+') AS are_signs
        FROM words
        GROUP BY group_id, name
    ) USING (group_id, name)
    WHERE is_marker AND NOT (x = 'NA' AND are_codes) AND NOT (bare IN ('-', '--') AND are_signs)
),
-- Punctuation counts beside digits, as in 1.5 and 15, and at the end, as in the grade A-.
keyed AS (
    SELECT
        group_id, name, x, frequency,
        CASE
            WHEN regexp_matches(bare, '\d') THEN regexp_replace(bare, '[\s\x{a0}]+', ' ', 'g')
            -- Only Latin letters lose their accents: in other scripts such marks tell words apart.
            ELSE regexp_replace(
                CASE WHEN regexp_matches(bare, '\p{Latin}') THEN strip_accents(bare) ELSE bare END,
                '\b[\s\x{a0}._''’-]+\b|_|\b\.$', '', 'g')
        END AS key
    FROM words
    WHERE NOT is_marker
),
short_lists AS (SELECT group_id, name FROM ties GROUP BY group_id, name HAVING sum(size) <= 200),
-- Aggregates of text cannot spill, so they see only the values that may have a variant.
suspects AS (
    FROM keyed
    WHERE hash(group_id, name, key) IN (SELECT hash(group_id, name, key) FROM keyed GROUP BY 1 HAVING count(*) > 1)
        OR hash(group_id, name) IN (SELECT hash(group_id, name) FROM short_lists)
),
spellings AS (
    SELECT group_id, name, key, sum(frequency) AS total, arg_min(x, (-frequency, x)) AS usual
    FROM suspects
    GROUP BY group_id, name, key
),
-- Words that a keystroke can only spoil: none is short, or ends in a letter or numeral that tells it from its kin.
plain_words AS (
    SELECT spellings.*
    FROM spellings JOIN short_lists USING (group_id, name)
    WHERE length(key) BETWEEN 5 AND 50 AND NOT regexp_matches(usual, '\d|[ _-](\pL|[IVX]+)$')
),
typos AS (
    SELECT rare.group_id, rare.name, rare.key, arg_min(common.usual, (-common.total, common.usual)) AS usual
    FROM plain_words AS rare JOIN plain_words AS common
        ON rare.group_id = common.group_id AND rare.name = common.name AND rare.key[1] = common.key[1]
    WHERE 20 * rare.total <= common.total AND damerau_levenshtein(rare.key, common.key) = 1
    GROUP BY rare.group_id, rare.name, rare.key
),
variants AS (
    SELECT group_id, name, x, frequency, coalesce(typos.usual, spellings.usual) AS meant
    FROM suspects
    JOIN spellings USING (group_id, name, key)
    LEFT JOIN typos USING (group_id, name, key)
    WHERE x <> meant
),
