"""Carries the templates' SQL to a warehouse. sqlglot does most; the macros `for_...` of sql/dialects/ do the rest."""

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from dbmine.warehouse.spelling import Dialect

_REPLACED = "__dbmine_for_"
_OPERATORS = {exp.IntDiv: "integer_division", exp.NullSafeEQ: "not_distinct"}
_TEXTS = {"double": "float_text", "float": "float_text", "timestamptz": "instant_text"}
_TYPES = {
    "int128": "DECIMAL(38, 0)",
    "enum": "TEXT",
    "utinyint": "SMALLINT",
    "usmallint": "INT",
    "uint": "BIGINT",
    "ubigint": "DECIMAL(20, 0)",
}


@dataclass(frozen=True)
class Written:
    """A SELECT in the warehouse's own SQL."""

    sql: str
    reads: frozenset[str] = frozenset()
    is_inlined: bool = True


@dataclass
class Translated:
    """A SELECT that is translated when it is first needed, as a template may have CTEs that only DuckDB can run."""

    tree: exp.Expression
    dialect: Dialect
    is_inlined: bool = True
    native: Mapping[str, str] = field(default_factory=dict)
    compares_bytes: bool = True  # off for rows that users keep, whose text should have their database's collation

    def __post_init__(self) -> None:
        self.reads = frozenset(table.name for table in self.tree.find_all(exp.Table))

    @functools.cached_property
    def sql(self) -> str:
        root = exp.Paren(this=self.tree.copy())
        if self.dialect.name == "postgres":
            _errors_as_conditions(root)
        # Children go first. Each becomes text as soon as sqlglot would write it otherwise.
        for node in reversed(list(root.this.bfs())):
            if (text := self._rewritten(node)) is not None:
                node.replace(exp.Var(this=text))
        return self._written(root.this)

    def _rewritten(self, node: exp.Expression) -> str | None:
        match node:
            case exp.Literal() if node.is_string:
                return self.dialect.string(node.this)
            case exp.Literal() if "e" in node.this.lower():
                return self.dialect.macros["double"](node.this)
            case exp.Column() if node.name in self.native:
                return f"({self.native[node.name]})"
            case exp.Anonymous() if node.name.startswith(_REPLACED):
                return self._macro(node.name.removeprefix(_REPLACED), *node.expressions)
            case exp.IntDiv() | exp.NullSafeEQ():
                return self._macro(_OPERATORS[type(node)], node.this, node.expression)
            case exp.Collate():
                return self._as_bytes(self._written(node.this))
            case exp.Cast():
                return self._cast(node)
            case exp.Table() if node.args.get("pivots"):
                (pivot,) = node.args["pivots"]
                (cells,) = pivot.fields
                names = [column.name for column in cells.expressions]
                return self.dialect.macros["for_unpivot"](node.name, pivot.expressions[0].name, cells.this.name, names)
            case exp.Subquery() if isinstance(node.parent, exp.From | exp.Join) and not node.alias:
                node.set("alias", exp.TableAlias(this=exp.to_identifier(f"unnamed_{node.parent.index or 0}")))
            case exp.Select() | exp.Union():
                self._zip_unnests(node)
                # For Spark, sqlglot would move nested CTEs to the top, where their names may clash.
                return self._written(node) if node.ctes else None
            case exp.CTE() if not self.dialect.hints_inlining:
                node.set("materialized", None)
            case exp.Bracket():
                raise AssertionError("engines count a list's entries differently; write list_extract")
        return None

    def _cast(self, node: exp.Cast) -> str | None:
        if own := self.native.get(node.to.sql()):
            return f"CAST({self._written(node.this)} AS {own})"
        target = node.to.this.value.lower()
        if target in _TYPES:
            node.set("to", exp.DataType.build(_TYPES[target]))
        if target != "text":
            return None
        spelling = _TEXTS.get(node.this.to.this.value.lower()) if isinstance(node.this, exp.Cast) else None
        return self._as_bytes(self._macro(spelling, node.this) or self._written(node))

    def _zip_unnests(self, query: exp.Query) -> None:
        unnests = [column for column in query.expressions if isinstance(column.unalias(), exp.Explode)]
        if len(unnests) > 1 and (zipped := self.dialect.macros.get("for_unnests")):
            lists = [self._written(column.unalias().this) for column in unnests]
            unnests[0].replace(exp.Var(this=zipped(lists, [column.alias for column in unnests])))
            for column in unnests[1:]:
                column.pop()

    def _as_bytes(self, text: str) -> str:
        return self.dialect.macros["for_binary_collation"](text) if self.compares_bytes else text

    def _macro(self, name: str | None, *arguments: exp.Expression) -> str | None:
        if not (macro := self.dialect.macros.get(f"for_{name}")):
            return None
        operands = ((self._written(argument), isinstance(argument, exp.Binary)) for argument in arguments)
        return macro(*(f"({text})" if is_compound else text for text, is_compound in operands))

    def _written(self, node: exp.Expression) -> str:
        return node.sql(self.dialect.name, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def parsed(sql: str, dialect: Dialect) -> exp.Expression:
    """The functions that the dialect replaces get other names first, so that sqlglot leaves their arguments alone."""
    duckdb = sqlglot.Dialect.get_or_raise("duckdb")
    tokens = duckdb.tokenize(sql)
    for token, following in itertools.pairwise(tokens):
        is_call = token.token_type is TokenType.VAR and following.token_type is TokenType.L_PAREN
        if is_call and f"for_{token.text}" in dialect.macros:
            token.text = _REPLACED + token.text
    (tree,) = duckdb.parser().parse(tokens, sql)
    assert isinstance(tree, exp.Expression)
    return tree


def ctes_of(sql: str, dialect: Dialect) -> dict[str, Translated]:
    ctes = parsed(sql, dialect).args["with_"].expressions
    return {cte.alias: Translated(cte.this, dialect, not cte.args.get("materialized")) for cte in ctes}


def _errors_as_conditions(root: exp.Expression) -> None:
    """What fails in PostgreSQL is a BOOLEAN, so `THEN error(...)` becomes `WHEN error(...) THEN NULL`."""
    for error in [call for call in root.find_all(exp.Anonymous) if call.name == _REPLACED + "error"]:
        parent = error.parent
        if isinstance(parent, exp.If):
            error.replace(exp.null())
            parent.set("this", exp.Case(ifs=[exp.If(this=parent.this, true=error)]))
        elif isinstance(parent, exp.Case):
            error.pop()
            parent.append("ifs", exp.If(this=error, true=exp.null()))
        elif isinstance(parent, exp.Coalesce):
            error.pop()
            is_missing = exp.Is(this=parent.copy(), expression=exp.null())
            fails = exp.Case(ifs=[exp.If(this=is_missing, true=error)])
            checked = exp.Case(ifs=[exp.If(this=fails, true=exp.null())])
            parent.replace(checked)
            checked.set("default", parent)
