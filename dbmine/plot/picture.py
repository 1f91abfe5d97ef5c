"""A chart with its title and notes, which is shown and saved without a network."""

import base64
import functools
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ParamSpec

import altair as alt
import duckdb
import vl_convert

from dbmine import api
from dbmine.core.drafts import draft_of
from dbmine.core.errors import DbmineError, signed
from dbmine.core.templates import render_page
from dbmine.plot.style import CONFIG, printable

_PRIVATE_LETTERS = range(0xE000, 0xF900)
P = ParamSpec("P")
Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.ConcatChart | alt.HConcatChart | alt.VConcatChart


@dataclass(frozen=True, repr=False)
class Picture:
    plain: Chart  # without a title or a style
    title: str
    notes: tuple[str, ...] = ()  # what was sampled, cut short or left out

    @classmethod
    def of(cls, plain: Chart, title: str, notes: Iterable[str | None] = ()) -> "Picture":
        return cls(plain, title, tuple(filter(None, notes)))

    def __repr__(self) -> str:
        return f"<Picture: {'. '.join((self.title, *self.notes))}>"

    @property
    def chart(self) -> Chart:
        """For Altair, to change or to combine."""
        heading = alt.Title(printable(self.title), subtitle=list(map(printable, self.notes)) or alt.Undefined)
        styled: Chart = self.plain.properties(title=heading).configure(**CONFIG)
        return styled

    def titled(self, title: str) -> "Picture":
        return replace(self, title=title)

    def resized(self, width: int, height: int | None = None) -> "Picture":
        """For a picture of one panel: the pixels within its axes."""
        sizes = {"width": width} | ({"height": height} if height else {})
        plain = self.plain.copy()
        for panel in (plain, *getattr(plain, "layer", ())):
            for name, size in sizes.items():
                panel[name] = size
        return replace(self, plain=plain)

    def to_svg(self) -> str:
        # Vega may cut a label in the middle of an emoji, on which its renderer fails. Private letters stand in.
        text = json.dumps(self._specification(), ensure_ascii=False)
        letters = set(map(ord, text))
        spare = (code for code in _PRIVATE_LETTERS if code not in letters)
        stand_ins = dict(zip(sorted(code for code in letters if code > 0xFFFF), spare, strict=False))
        svg = vl_convert.vegalite_to_svg(json.loads(text.translate(stand_ins)), allowed_base_urls=[])
        return svg.translate({stand_in: code for code, stand_in in stand_ins.items()})

    def to_png(self) -> bytes:
        return vl_convert.svg_to_png(self.to_svg(), scale=2)

    def to_html(self) -> str:
        """A page with tooltips, and its own copy of the scripts that draw it."""
        scripts = vl_convert.javascript_bundle(snippet=None)  # type: ignore[arg-type]
        return render_page("plot/page.html", title=self.title, scripts=scripts, specification=self._specification())

    def to_url(self) -> str:
        """For an <img>, in which no text can act as markup."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.to_svg().encode()).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """As .html, .svg or .png."""
        writers = {".html": self.to_html, ".svg": self.to_svg, ".png": self.to_png}
        if not (write := writers.get(Path(path).suffix.lower())):
            raise DbmineError(f"dbmine.plot: cannot tell a format from the name {path}; end it in .html, .svg or .png")
        content = write()
        with draft_of(path) as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)  # type: ignore[arg-type]

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _specification(self) -> dict[str, Any]:
        return self.chart.to_dict(validate=False)


def drawing(draw: Callable[P, Picture]) -> Callable[P, Picture]:
    """Errors bear the picture's name, and not that of a function which it called."""

    @functools.wraps(draw)
    def signing(*args: P.args, **kwargs: P.kwargs) -> Picture:
        try:
            return draw(*args, **kwargs)
        except duckdb.InterruptException:
            raise
        except (DbmineError, duckdb.Error) as failure:
            raise DbmineError(signed(f"plot.{draw.__name__}", api.cause_of(failure))) from None

    return signing
