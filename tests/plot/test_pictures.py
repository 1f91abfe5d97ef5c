"""Each picture draws what the data has, says when it samples, and keeps users' text as text."""

import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from scipy.cluster import hierarchy

import dbmine
from dbmine import plot
from dbmine.core.templates import identifier, literal
from dbmine.plot.treemaps import Box, squarified
from tests.browser import MARKUP, opened

X, LEVEL = f"x {MARKUP}", f"level.[0] {MARKUP}"
ROWS = f"""SELECT
    i AS id, sin(i) + i % 3 * 4 AS {identifier(X)}, CASE WHEN i % 11 > 0 THEN cos(i * 1.3) ELSE 'nan' END AS y,
    DATE '2024-01-01' + CAST(i * i % 50 AS INTEGER) AS day,
    [{literal(MARKUP)}, '__proto__', 'bell' || chr(7)][i % 3 + 1] AS {identifier(LEVEL)}, i // 2 AS basket_id
FROM range(300) AS t(i)"""


def tree(rows):
    return dbmine.c45(rows, LEVEL, columns=[X, "y"])


def scored(rows):
    return dbmine.predict(dbmine.naive_bayes(rows, LEVEL, columns=["y", "day"]), rows, positive=MARKUP)


def rules(rows):
    return dbmine.association_rules(rows, "basket_id", LEVEL, min_confidence=0.1)


PICTURES = {
    "histogram": lambda rows: plot.histogram(rows, LEVEL),
    "box_plot": lambda rows: plot.box_plot(rows, X, LEVEL),
    "qq_plot": lambda rows: plot.qq_plot(rows, "day", X),
    "scatter_matrix": lambda rows: plot.scatter_matrix(rows, color=LEVEL, size=50),
    "heat_map": plot.heat_map,
    "parallel_coordinates": lambda rows: plot.parallel_coordinates(rows, color=LEVEL, size=50),
    "pixels": lambda rows: plot.pixels(rows, X),
    "stars": lambda rows: plot.stars(rows, by=LEVEL),
    "treemap": lambda rows: plot.treemap(rows, [LEVEL, "day"], "id"),
    "decision_tree": lambda rows: plot.decision_tree(tree(rows)),
    "dendrogram": lambda rows: plot.dendrogram(dbmine.agglomerative(rows.limit(3), columns=X, id=LEVEL, output="tree")),
    "rule_scatter": lambda rows: plot.rule_scatter(rules(rows)).titled(MARKUP),
    "rule_network": lambda rows: plot.rule_network(rules(rows)),
    "clusters": lambda rows: plot.clusters(rows, LEVEL, size=50),
    "outliers": lambda rows: plot.outliers(dbmine.statistical_outliers(rows, columns=X, top=2), [X, "y"]),
    "confusion_matrix": lambda rows: plot.confusion_matrix(scored(rows), LEVEL),
    "roc": lambda rows: plot.roc(scored(rows), LEVEL, positive=MARKUP),
    "lift": lambda rows: plot.lift(scored(rows), LEVEL, positive=MARKUP),
    "residuals": lambda rows: plot.residuals(rows, X, "y"),
    "importance": lambda rows: plot.importance(tree(rows)),
}


@pytest.fixture
def rows(con):
    con.execute(f"CREATE TABLE t AS {ROWS}")
    return con.table("t")


def drawn(picture, having):
    """The records of the layer that has this field."""
    layers = picture.chart.to_dict(validate=False)["datasets"].values()
    return max((records for records in layers if records and having in records[0]), key=len)


def test_every_picture_is_tested():
    assert {*PICTURES, "Picture"} == set(plot.__all__)


@pytest.mark.parametrize("name", PICTURES)
def test_markup_stays_text(rows, name):
    picture = PICTURES[name](rows)
    picture.chart.to_dict(validate=True)
    svg = ElementTree.fromstring(picture.to_svg())
    assert {element.tag.partition("}")[2] for element in svg.iter()} <= {
        *("svg", "g", "path", "line", "rect", "text", "tspan", "defs", "linearGradient", "stop", "clipPath")
    }
    assert MARKUP[:8] in "".join(svg.itertext())
    assert not re.search("NaN|undefined", "".join(svg.itertext()))


@pytest.mark.parametrize("name", sorted(PICTURES.keys() - {"decision_tree", "importance", "dendrogram", "heat_map"}))
def test_no_rows_is_a_clear_error(rows, name):
    with pytest.raises(dbmine.DbmineError, match=r"\Adbmine\.[\w.]+: (?!.*Error)"):
        PICTURES[name](rows.limit(0))


def test_a_saved_page_draws_itself_without_a_network(rows, tmp_path, browser):
    plot.treemap(rows, LEVEL).titled(f"</title>{MARKUP}").save(tmp_path / "picture.html")
    with opened(browser, tmp_path / "picture.html") as page:
        tiles = page.locator(".mark-rect path")
        tiles.first.wait_for()
        assert tiles.count() == 3
        tiles.first.hover(position={"x": 60, "y": 80})
        assert MARKUP in page.locator("#vg-tooltip-element").inner_text()


def test_formats_go_by_the_name(rows, tmp_path):
    picture = dbmine.plot.histogram(rows, "y")
    for name, start in {"a.png": b"\x89PNG", "a.SVG": b"<svg"}.items():
        picture.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert picture._repr_svg_().startswith("<svg")
    with pytest.raises(dbmine.DbmineError, match=r"end it in \.html, \.svg or \.png"):
        picture.save(tmp_path / "a.jpg")


def test_an_error_bears_the_pictures_name(workdir):
    with pytest.raises(dbmine.DbmineError, match=r'dbmine\.plot\.box_plot: no column "incme" .* "income"'):
        plot.box_plot("examples/customers.csv", "incme")


@pytest.mark.parametrize("seed", range(6))
def test_bars_are_those_of_numpy(con, seed):
    chance = np.random.default_rng(seed)
    values = chance.normal(chance.normal(0, 100), 10.0 ** chance.integers(-3, 5), 500)
    values = values.round() if seed % 2 else values
    con.execute("CREATE TABLE v AS SELECT unnest(?) AS x", [[*values.tolist(), None, np.inf]])
    picture = plot.histogram("v", "x", con=con)
    bars = drawn(picture, "from")
    assert sum(bar["rows"] for bar in bars) == 500
    assert [bar["rows"] for bar in bars] == [((bar["from"] <= values) & (values < bar["to"])).sum() for bar in bars]
    assert picture.notes == ("2 missing or infinite values left out",)


def test_boxes_and_quantiles_are_those_of_numpy(con):
    values = np.random.default_rng(0).standard_t(2, 101)
    rows = con.sql("SELECT unnest(?) AS x", params=[values.tolist()])
    q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
    inside = abs(values - (q1 + q3) / 2) <= 2 * (q3 - q1)
    picture = plot.box_plot(rows, "x")
    (box,) = drawn(picture, "q1")
    figures = [box[name] for name in ("low", "q1", "median", "q3", "high")]
    assert figures == pytest.approx([values[inside].min(), q1, median, q3, values[inside].max()])
    assert sorted(dot["x"] for dot in drawn(picture, "x")) == sorted(values[~inside])
    shares, points = (np.arange(101) + 0.5) / 101, drawn(plot.qq_plot(rows, "x"), "quantile")
    assert [point["x"] for point in points] == pytest.approx(stats.norm.ppf(shares))
    assert [point["y"] for point in points] == pytest.approx(np.quantile(values, shares))


def test_a_sample_is_announced_and_repeats(rows):
    sampled = plot.residuals(rows, X, "y", size=40)
    assert sampled.notes == ("A sample of 40 of 272 rows; 28 rows with gaps left out",)
    assert drawn(sampled, "x") == drawn(plot.residuals(rows, X, "y", size=40), "x")
    assert len(drawn(sampled, "x")) == 40
    assert plot.residuals(rows, X, "day").notes == ()


def test_identifiers_are_no_measures(rows):
    cells = drawn(plot.heat_map(rows.project("* EXCLUDE (basket_id)")), "correlation")
    assert [(cell["x"], cell["y"]) for cell in cells] == list(itertools.combinations([X, "y", "day"], 2))


@pytest.mark.parametrize("seed", range(5))
def test_tiles_fill_the_box_by_their_sizes(seed):
    sizes = sorted(np.random.default_rng(seed).lognormal(size=25), reverse=True)
    tiles = list(squarified(sizes, Box(1, 2, 60, 40)))
    assert [tile.width * tile.height for tile in tiles] == pytest.approx(np.array(sizes) * 2400 / sum(sizes))
    x, y = np.random.default_rng(seed).uniform((1, 2), (61, 42), (500, 2)).T
    assert (sum((t.x < x) & (x < t.x + t.width) & (t.y < y) & (y < t.y + t.height) for t in tiles) == 1).all()


def test_a_dendrogram_is_that_of_scipy(con):
    values = np.random.default_rng(1).normal(size=40)
    merges = dbmine.agglomerative(
        con.sql("SELECT unnest(?) AS x", params=[values.tolist()]), scale="none", output="tree"
    )
    theirs = hierarchy.dendrogram(hierarchy.linkage(values[:, None], "average"), 8, "lastp", no_plot=True)
    picture = plot.dendrogram(merges, leaves=8)
    ours = [re.sub(r"\D", "", end["text"]) for end in drawn(picture, "text")]
    assert sorted(ours) == sorted(label.strip("()") for label in theirs["ivl"])
    heights = {stroke["x"] for stroke in drawn(picture, "x2")}
    assert sorted(heights) == pytest.approx(sorted(top for _, top, *_ in theirs["dcoord"]))


def test_a_thinned_curve_keeps_its_area(con):
    rows = con.sql("SELECT i % 3 = 0 AS y, sin(i) + (i % 3 = 0)::INT AS score FROM range(20000) AS t(i)")
    points = drawn(plot.roc(rows, "y"), "step")
    area = np.trapezoid([point["tpr"] for point in points], [point["fpr"] for point in points])
    assert len(points) <= 401
    assert area == pytest.approx(dbmine.roc(rows, "y", "score", output="summary").fetchall()[0][0], abs=1e-3)


def test_a_trees_nodes_add_up_to_its_rules(shop):
    model = dbmine.c45("customers", "churned", exclude="customer_id", con=shop)
    nodes = dbmine.rules(model, output="nodes").to_arrow_table().to_pylist()
    parents = {node["parent"] for node in nodes}
    leaves = sorted((node["covered"], node["accuracy"]) for node in nodes if node["node"] not in parents)
    assert leaves == sorted(dbmine.rules(model).project("covered, accuracy").fetchall())
    assert sum(node["covered"] for node in nodes if node["parent"] == 0) == pytest.approx(600)
    assert model.project("description").fetchall()[0][0].startswith(nodes[1]["test"])
    assert "nodes; … marks where" in plot.decision_tree(model, depth=2).notes[-1]


def test_labels_stay_readable(con):
    rows = con.sql("SELECT 'a' || repeat('😀', 40) || range % 2 AS name, range * 1e16 AS huge FROM range(20)")
    labels = set(ElementTree.fromstring(plot.box_plot(rows, "huge", "name").to_svg()).itertext())
    assert {"1e+17", *(f"a{'😀' * 13}…{'😀' * 9}{last}" for last in "01")} <= labels
