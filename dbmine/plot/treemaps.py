"""Nested rectangles, laid out as Bruls, Huizing and van Wijk's squarified treemaps are."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import altair as alt

from dbmine.core.errors import DbmineError
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Names, Rows, Source, listed
from dbmine.plot.style import OTHERS, PALETTE, Record, chart, colors, figure, place, printable, tips

_WIDTH, _HEIGHT, _MOST_TILES = 560, 360, 300
_LETTER, _LINE = 6.4, 15  # the room that text takes


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@drawing
def treemap(source: Source, path: Names, size: str | None = None, *, con: Connection = None) -> Picture:
    """A rectangle for each value of the columns `path`, one within another, by its rows or by its sum of `size`."""
    if not (names := listed(path)):
        raise DbmineError("path must name at least one column")
    rows = Rows(source, con, [*names, size])
    levels, weight = rows.table.pick(names), rows.table.weights(size)
    cells = rows.select("tiles", path=levels, size=weight, most=_MOST_TILES)
    if not cells:
        raise DbmineError(f"{rows.table.label} has nothing to draw")
    if cells[0]["least"] < 0:
        raise DbmineError(f'column "{size}" has a value below 0, which no area can show')
    tiles = list(_tiles(cells, (), Box(0, 0, _WIDTH, _HEIGHT)))
    tops = list(dict.fromkeys(tile["top"] for tile in tiles))
    where = {"x": place("x", 0, _WIDTH), "y": place("y", _HEIGHT, 0)}
    corners = {**where, "x2": "x2:Q", "y2": "y2:Q"}
    legend = {"legend": None} if len(levels) == 1 else {"legend": {"symbolLimit": len(PALETTE)}}
    leaves = chart([tile for tile in tiles if tile["is_leaf"]], _WIDTH, _HEIGHT)
    frames = chart([tile for tile in tiles if not tile["is_leaf"]], _WIDTH, _HEIGHT)
    drawn = alt.layer(
        leaves.mark_rect(stroke="white", strokeWidth=0.7).encode(
            **corners, color=colors("top", levels[0].name, tops, **legend), tooltip=tips("name", "size")
        ),
        frames.mark_rect(filled=False, stroke="white", strokeWidth=3).encode(**corners),
        *(
            leaves.mark_text(align="left", baseline="top", dx=5, dy=5 + 14 * line, color="white").encode(
                **where, text=f"line_{line}:N"
            )
            for line in range(2)
        ),
    )
    title = f"{weight.name if weight else 'Rows'} by {' and '.join(column.name for column in levels)}"
    lumped = f"Beyond the {_MOST_TILES} largest, cells are drawn as {OTHERS}" if len(cells) == _MOST_TILES else None
    return Picture.of(drawn, title, [lumped, rows.note])


def _tiles(cells: list[Record], above: tuple[str, ...], box: Box) -> Iterator[Record]:
    depth, children = len(above), dict[str | None, list[Record]]()
    for cell in cells:
        children.setdefault(cell["path"][depth], []).append(cell)
    parts = [(own[0][f"total_{depth + 1}"], printable(key), own) for key, own in children.items()]
    parts.sort(key=lambda part: -part[0])
    total = cells[0][f"total_{depth}"]
    if (rest := total - sum(size for size, *_ in parts)) > 1e-9 * total:
        parts.append((rest, OTHERS, []))
    for (size, name, own), inner in zip(parts, squarified([size for size, *_ in parts], box), strict=True):
        is_leaf, letters = not own or depth + 1 == len(own[0]["path"]), int((inner.width - 8) / _LETTER)
        label = name if len(name) <= letters else name[: letters - 1] + "…"
        lines = [label, figure(size) if len(figure(size)) <= letters else " "]  # half a number would mislead
        yield {
            "x": inner.x,
            "y": inner.y,
            "x2": inner.x + inner.width,
            "y2": inner.y + inner.height,
            "top": (*above, name)[0],
            "name": " / ".join((*above, name)),
            "size": size,
            "is_leaf": is_leaf,
            **{
                f"line_{n}": text if letters > 3 and inner.height > _LINE * (n + 1.4) else " "
                for n, text in enumerate(lines)
            },
        }
        if not is_leaf:
            yield from _tiles(own, (*above, name), inner)


def squarified(sizes: Sequence[float], box: Box) -> Iterator[Box]:
    """A strip along the shorter side takes one more for as long as that makes its worst rectangle squarer."""
    scale = box.width * box.height / sum(sizes)
    areas = [size * scale for size in sizes]
    while areas:
        side, count = max(min(box.width, box.height), 1e-9), 1
        while count < len(areas) and _worst(areas[: count + 1], side) <= _worst(areas[:count], side):
            count += 1
        strip, areas = areas[:count], areas[count:]
        thickness, passed, is_upright = sum(strip) / side, 0.0, box.width >= box.height
        for length in (area / thickness for area in strip):
            yield (
                Box(box.x, box.y + passed, thickness, length)
                if is_upright
                else Box(box.x + passed, box.y, length, thickness)
            )
            passed += length
        x, y = (thickness, 0) if is_upright else (0, thickness)
        box = Box(box.x + x, box.y + y, box.width - x, box.height - y)


def _worst(areas: Sequence[float], side: float) -> float:
    squared = (sum(areas) / side) ** 2
    return max(max(areas) / squared, squared / min(areas))
