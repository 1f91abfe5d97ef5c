"""Decision trees and dendrograms. Both grow from left to right, so that labels have room."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import altair as alt

from dbmine.core.errors import DbmineError
from dbmine.plot.picture import Picture, drawing
from dbmine.plot.rows import Connection, Rows, Source, records_of, run
from dbmine.plot.style import BLUE, GREY, LINE, Record, amount, chart, colors, counted, place, printable, tips

_MOST_LEAVES = 40
_LONG_BOUND = re.compile(r"( (?:<=|>) -?(?:0\.0*\d{4}|[1-9]\d*\.\d{3}))\d{4,}(e[-+]\d+)?$")
_WIDEST_LEVEL, _LEAF, _LETTER = 220, 30, 5.6  # in pixels


@drawing
def decision_tree(model: Source, *, depth: int = 4, con: Connection = None) -> Picture:
    """A tree's first `depth` tests. A node has the colour of its class, and a branch the width of its rows."""
    nodes = records_of(run("rules", model, output="nodes", con=con))
    if sum(node["parent"] is None for node in nodes) != 1:
        raise DbmineError("the model has groups; choose one with a SELECT")
    children: dict[int, list[int]] = defaultdict(list)
    for node in nodes[1:]:
        children[node["parent"]].append(node["node"])
    by_number = {node["node"]: node for node in nodes}
    shown = _opened(children, by_number, depth)
    heights = _heights(shown, 0)
    deepest, lines = max(by_number[number]["depth"] for number in heights), max(heights.values())
    marks: list[Record] = []
    for number, y in heights.items():
        node, is_end = by_number[number], number not in shown
        verdict = f"{printable(node['prediction'])}: {node['accuracy']:.0%} of {node['covered']:,.0f}"
        test = _LONG_BOUND.sub(r"\1…\2", node["test"] or "all rows")
        marks.append(
            {"x": node["depth"], "y": y, "test": test, "class": printable(node["prediction"])}
            | {
                "rows": node["covered"],
                "verdict": verdict,
                "end": verdict + " …" * (number in children) if is_end else " ",
            }
            | {
                "x0": max(node["depth"] - 0.93, 0),
                "y0": heights.get(node["parent"], y),
                "parent": max(node["depth"] - 1, 0),
            }
        )
    level = min(max(_LETTER * max(len(mark["test"]) for mark in marks) + 25, 110), _WIDEST_LEVEL)
    size = (level * deepest + 130, _LEAF * (lines + 1))
    across, down = (-0.05, deepest + 130 / level), (lines + 0.4, -0.6)
    base, branches = chart(marks, *size), chart(marks[1:], *size)
    where = {"x": place("x", *across), "y": place("y", *down)}
    thickness = amount("rows", scale={"domain": [0, nodes[0]["covered"]], "range": [0.7, 7]}, legend=None)
    classes = sorted({mark["class"] for mark in marks})
    drawn = alt.layer(
        branches.mark_rule(color="#c3c9d0").encode(x=place("parent", *across), y=where["y"], y2="y0:Q"),
        branches.mark_rule(color="#c3c9d0").encode(**where, x2="parent:Q", strokeWidth=thickness),
        branches.mark_text(align="left", dy=-9, limit=level - 20).encode(
            x=place("x0", *across), y=where["y"], text="test:N"
        ),
        base.mark_circle(size=110, opacity=1).encode(
            **where,
            color=colors("class", "class", classes, legend={"orient": "bottom", "columns": 5}),
            tooltip=tips("test", "verdict"),
        ),
        base.mark_text(align="left", dx=9, limit=170).encode(**where, text="end:N"),
    )
    cut = (
        f"{len(heights):,} of {len(nodes):,} nodes; … marks where the tree goes on"
        if len(heights) < len(nodes)
        else None
    )
    return Picture.of(drawn, "Decision tree", ["Each end has its class, and how many of its rows have it", cut])


@drawing
def dendrogram(tree: Source, *, leaves: int = 30, con: Connection = None) -> Picture:
    """The last merges of `agglomerative` or `divisive` with output := 'tree', down to so many `leaves`."""
    rows = Rows(tree, con)
    for name in ("node", "left_node", "right_node", "height", "count", "left_id", "right_id"):
        if not rows.table.find(name):
            raise DbmineError(f"the source has no column \"{name}\"; pass a hierarchy's output := 'tree'")
    if leaves < 2 or not rows.count:
        raise DbmineError("there must be a merge to draw, and at least two leaves")
    merges = rows.select("merges", most=leaves - 1)
    if len({merge["node"] for merge in merges}) < len(merges) or merges[0]["count"] != rows.count + 1:
        raise DbmineError("the source must hold one whole tree; if it has groups, choose one with a SELECT")
    children = {merge["node"]: [merge["left_node"], merge["right_node"]] for merge in merges}
    ys, xs = _heights(children, merges[0]["node"]), {merge["node"]: merge["height"] for merge in merges}
    strokes, ends = list[Record](), []
    for merge in merges:
        left, right = children[merge["node"]]
        strokes.append({"x": merge["height"], "x2": merge["height"], "y": ys[left], "y2": ys[right]})
        for side, child in (("left", left), ("right", right)):
            strokes.append({"x": merge["height"], "x2": xs.get(child, 0), "y": ys[child], "y2": ys[child]})
            if child not in children:
                count = merge[f"{side}_count"]
                ends.append(
                    {
                        "x": 0,
                        "y": ys[child],
                        "text": counted(count, "row") if count else "# " + printable(merge[f"{side}_id"]),
                    }
                )
    height = 0.75 * LINE * len(ends)
    where = {"x": amount("x", "distance", scale={"reverse": True}), "y": place("y", len(ends) - 0.5, -0.5)}
    drawn = alt.layer(
        chart(strokes, height=height).mark_rule(color=BLUE, strokeCap="square").encode(x2="x2:Q", y2="y2:Q"),
        chart(ends, height=height).mark_text(align="left", dx=5, color=GREY, limit=150).encode(text="text:N"),
    ).encode(**where)
    cut = f"The last {len(merges):,} of {rows.count:,} merges" if len(merges) < rows.count else None
    return Picture.of(drawn, "Dendrogram", [cut])


def _opened(children: Mapping[int, list[int]], nodes: Mapping[int, Record], depth: int) -> dict[int, list[int]]:
    """The branches that are drawn. Nodes with the most rows open first, for as long as there is room."""
    shown, leaves = dict[int, list[int]](), 1
    visible = {0}
    for number in sorted(children, key=lambda number: (-nodes[number]["covered"], number)):
        own = children[number]
        if number in visible and nodes[number]["depth"] < depth and (leaves + len(own) <= _MOST_LEAVES or not number):
            shown[number] = sorted(sorted(own, key=lambda child: -nodes[child]["covered"])[:_MOST_LEAVES])
            visible.update(shown[number])
            leaves += len(shown[number]) - 1
    return shown


def _heights(children: Mapping[int, Sequence[int]], root: int) -> dict[int, float]:
    """Ends stand on lines of their own, and any other node midway between its first and last child."""
    order, waiting = [], [root]
    while waiting:
        order.append(waiting.pop())
        waiting += reversed(children.get(order[-1], ()))
    heights = {node: float(line) for line, node in enumerate(node for node in order if node not in children)}
    for node in filter(children.__contains__, reversed(order)):
        heights[node] = (heights[children[node][0]] + heights[children[node][-1]]) / 2
    return {node: heights[node] for node in order}
