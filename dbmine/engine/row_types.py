"""Asks DuckDB's binder for the columns of a relation, and reads its answer."""

import re

from dbmine.core.tables import Column

_TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[(),]""")
_FIELD = re.compile(r"""\s*(?:"((?:[^"]|"")*)"|(\S+)) (.*)""", re.S)


def row_type_sql(relation: str) -> str:
    """An expression that the binder folds to text like `STRUCT(a INTEGER)`, reading no rows."""
    return f"typeof((SELECT __dbmine_row FROM {relation} AS __dbmine_row))"


def parse_row_type(text: str) -> tuple[Column, ...]:
    # Another connection's parser would not know the types of the caller's extensions.
    fields, depth, start = [], 0, text.index("(") + 1
    for token in _TOKEN.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if (token[0], depth) in ((",", 1), (")", 0)):
            fields.append(text[start : token.start()])
            start = token.end()
    return tuple(map(_column, fields))


def _column(field: str) -> Column:
    parts = _FIELD.fullmatch(field)
    assert parts, field
    quoted, bare, sql_type = parts.groups()
    return Column(bare or quoted.replace('""', '"'), sql_type)
