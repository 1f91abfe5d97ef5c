"""What a report is made of, and its page."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from dbmine.core.drafts import draft_of
from dbmine.core.templates import render_page
from dbmine.plot import Picture


@dataclass(frozen=True)
class Number:
    text: str
    value: float  # by which it sorts


@dataclass(frozen=True)
class Table:
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str | Number]]
    is_interactive: bool = False  # whether readers can sort and filter it

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(row[place], Number) for row in self.rows) for place in range(len(self.headings))]


@dataclass(frozen=True)
class Gallery:
    pictures: Sequence[Picture]


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)  # for the top of the page
    blocks: list[str | Table | Gallery] = field(default_factory=list)  # text is a paragraph
    statements: list[str] = field(default_factory=list)
    obstacle: str | None = None  # why it, or the rest of it, does not apply

    def find(self, sentence: str) -> None:
        """A main finding, which the section states too."""
        self.findings.append(sentence)
        self.blocks.append(sentence)


@dataclass(frozen=True, repr=False)
class Report:
    title: str
    summary: str
    findings: Sequence[tuple[str, str]]  # each with the title of its section
    sections: Sequence[Section]

    def __repr__(self) -> str:
        return "\n".join([f"{self.title}: {self.summary}", *(f"- {sentence}" for sentence, _ in self.findings)])

    @cached_property
    def html(self) -> str:
        """One page that needs no other file and no network."""
        return render_page("reporting/page.html", report=self)

    def save(self, path: str | os.PathLike[str]) -> None:
        page = self.html
        with draft_of(path) as draft:
            draft.write_text(page, encoding="utf-8")

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'
