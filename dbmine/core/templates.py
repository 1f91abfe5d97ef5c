"""Rendering of the SQL templates, and the only two ways for users' text to enter SQL."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the templates inside the package; a checkout has them above it.
_FOLDERS = (_PACKAGE / "sql", _PACKAGE.parent / "sql")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return "true" if value else "false"
        case int():
            return str(value)
        case float():
            # Bare digits would be read as DECIMAL.
            return f"CAST('{value}' AS DOUBLE)"
        case str():
            return " || chr(0) || ".join("'" + part.replace("'", "''") + "'" for part in value.split("\0"))
        case list() | tuple():
            return "[" + ", ".join(map(literal, value)) + "]"
        case dict():
            return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    raise TypeError(f"no SQL literal for {value!r}")


def render(template: str, /, **context: object) -> str:
    return _environment().get_template(template).render(context).strip()


def render_page(template: str, /, **context: object) -> str:
    """A template of HTML in the package, in which every value is escaped."""
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PACKAGE), undefined=jinja2.StrictUndefined, autoescape=True, trim_blocks=True
    )
    return pages.get_template(template).render(context)


def macro(template: str, name: str) -> Callable[..., str]:
    """One macro of a template, for SQL that is put together an expression at a time."""
    return macros(template)[name]


@functools.cache
def macros(template: str) -> dict[str, Callable[..., str]]:
    return {
        name: found for name, found in vars(_environment().get_template(template).module).items() if callable(found)
    }


@functools.cache
def _environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDERS),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(identifier=identifier, literal=literal)
    return environment
