import html
import re

import pytest

import dbmine
from dbmine.cli.main import main
from dbmine.core.templates import identifier, literal
from dbmine.reporting import target
from dbmine.reporting.page import Table
from tests.browser import MARKUP, opened

TARGET = f"left {MARKUP}"
# `months` tells about the target and `noise` nothing. The last three give it away: by a gap, a code, and a threshold.
CUSTOMERS = f"""SELECT
    i + 100 AS serial, 'p' || i % 97 AS shop_id, 7 AS constant,
    i * 7 % 60 AS months, hash(i) % 1000 / 10 AS noise, CAST(i % 2 * 50 + sin(i) AS DOUBLE) AS {identifier(MARKUP)},
    i % 2 * 9 + cos(i * 3) AS echo, CASE WHEN i % 10 > 0 THEN ['<b>', 'b', 'c'][i % 3 + 1] END AS plan,
    if(gone, {literal(MARKUP)}, 'no') AS {identifier(TARGET)},
    CASE WHEN gone THEN DATE '2024-01-01' + CAST(i % 30 AS INTEGER) END AS closed,
    if(gone, 'x' || i % 2, 'open') AS status, if(gone, 0, 5) + i % 7 / 7 AS usage
FROM (SELECT i, (i * 7 % 60 < 15) <> (i % 13 = 0) AS gone FROM range(600) AS t(i))"""


def findings(report):
    return " ".join(sentence for sentence, _ in report.findings)


def section(report, title):
    return next(own for own in report.sections if own.title == title)


def table(report, title, caption):
    (found,) = (b for b in section(report, title).blocks if isinstance(b, Table) and b.caption.startswith(caption))
    return [[getattr(cell, "value", cell) for cell in row] for row in found.rows]


def statements(report):
    return [html.unescape(block) for block in re.findall(r"<pre>(.*?)</pre>", report.html, re.S)]


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "customers.parquet"
    with dbmine.connect() as con:
        con.sql(CUSTOMERS).to_parquet(str(path))
        made = dbmine.report(path, TARGET, out=path.with_suffix(".html"), con=con)
        assert con.sql("FROM duckdb_tables()").fetchall() == []
    return made, path.with_suffix(".html")


def test_identifiers_and_leaks_are_pointed_out_and_left_out(churn):
    report, _ = churn
    assert "“serial” and “shop_id” identify rows" in findings(report)
    (leaks,) = (sentence for sentence, _ in report.findings if "away" in sentence)
    assert set(re.findall(r"“(\w+)”", leaks)) == {"closed", "status", "usage"}
    used = f"columns := {literal(['months', 'noise', MARKUP, 'echo', 'plan'])}"
    fits = [sql for own in report.sections for sql in own.statements if re.search("cross_validate|c45|forest", sql)]
    assert len(fits) >= 5
    assert all(used in sql for sql in fits)


def test_the_findings_are_those_that_were_planted(churn, con):
    report, _ = churn
    gone = f"({identifier(TARGET)} <> 'no')::INT"
    ((overall, early, late),) = con.sql(
        f"SELECT avg({gone}), avg({gone}) FILTER (months < 15), avg({gone}) FILTER (months >= 15) FROM ({CUSTOMERS})"
    ).fetchall()
    assert f"in {overall:.0%} of the rows" in report.findings[0][0]
    assert re.search(
        rf"most with “months”: {early:.0%} .* 14 or less, against {late:.1%} .* 15 or more", findings(report)
    )
    best, *_, guess = table(report, "Models", "Models")
    assert (best[0], best[1], guess[1]) == (
        "a decision tree",
        pytest.approx(100 * 12 / 13, abs=1),
        pytest.approx(100 - 100 * overall),
    )
    assert table(report, "Models", "The best rules")[0][:3] == ["months ≤ 14", MARKUP, 150]
    assert "The rows fall into 2 segments" in findings(report)
    assert "“echo” rise together" in findings(report)
    assert "“plan” (10%)" in findings(report)


def test_the_pages_sql_runs_and_gives_its_figures(churn, con):
    report, _ = churn
    scripts = statements(report)
    assert len(scripts) == len(report.sections)
    for script in scripts:
        for statement in con.extract_statements(script):
            result = con.execute(statement).fetchall()
            if "cross_validate" in statement.query and "'c45'" in statement.query:
                accuracy = next(row[1] for row in result if row[0] == "accuracy")
    assert table(report, "Models", "Models")[0][1] == pytest.approx(100 * accuracy)


@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_fits_the_screen_and_keeps_markup_as_text(churn, browser, width):
    with opened(browser, churn[1], width) as page:
        page.evaluate("document.querySelectorAll('details').forEach(block => block.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth > 100).length") >= 15
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
        assert MARKUP in page.locator("#findings").inner_text()


def test_a_numeric_target_on_a_sample(con, monkeypatch):
    monkeypatch.setattr(target, "MODELLED_ROWS", 400)
    rows = con.sql("""SELECT *, ln(price) AS logged, if(price > 130, 'dear', 'cheap') AS band
        FROM (SELECT i % 50 AS size, 100 + i % 50 + 10 * sin(i) AS price FROM range(1000) AS t(i))""")
    report = dbmine.report(rows, "price", include="band")
    assert "“logged” gives “price” away" in findings(report)
    assert "columns := ['size', 'band']" in "".join(section(report, "Models").statements)
    assert "a sample of 400 rows" in report.html
    assert re.search(r"linear regression explains 8\d% .* against 16\.\d for always", findings(report))


@pytest.mark.parametrize(
    ("select", "aim", "reasons"),
    [
        (
            "1 AS a, 2 AS y FROM range(50)",
            "y",
            {"Models": "needs two different values"},
        ),
        (
            "range AS id, range % 2 AS y FROM range(60)",
            "y",
            {"Models": "No column is left"},
        ),
        ("'t' || range AS y, range % 2 AS a FROM range(60)", "y", {"Models": "too many for classes"}),
        (
            "[1] AS a, 'inf'::DOUBLE AS b, NULL::INT AS c",
            None,
            {
                "Models": "No target",
                "Segments": "take 30 rows",
                "Distributions": "nothing to draw",
                "Outliers": "take 30 rows",
            },
        ),
    ],
)
def test_a_section_that_does_not_apply_says_why(con, select, aim, reasons):
    report = dbmine.report(f"SELECT {select}", aim, con=con)
    for title, reason in reasons.items():
        assert reason in section(report, title).obstacle


def test_noise_gives_no_finding(con):
    columns = ", ".join(f"hash(range, {place}) % 997 AS x{place}" for place in range(8))
    report = dbmine.report(f"SELECT {columns}, hash(range, 'y') % 3 = 0 AS y FROM range(2000)", "y", con=con)
    assert "No column alone tells much" in findings(report)
    assert "No model predicts “y” clearly better" in findings(report)
    assert not re.search("strongest rule|together|into \\d segments", findings(report))


def test_rules_can_be_sorted_and_filtered(workdir, browser, capsys):
    orders = workdir / "examples" / "orders.csv"
    orders.write_text(orders.read_text().replace("jam", '"' + MARKUP.replace('"', '""') + '"'))
    assert main(["report", str(orders), "--basket", "order_id", "--item", "product"]) == 0
    assert "There are 600 baskets and 24 different items" in capsys.readouterr().out
    with opened(browser, workdir / "report.html", 360) as page:

        def column(place):
            return page.locator(f".interactive tbody tr:visible td:nth-child({place})").all_inner_texts()

        page.get_by_role("button", name="Lift").click()
        lifts = list(map(float, column(5)))
        assert lifts == sorted(lifts, reverse=True) != sorted(lifts)
        page.get_by_role("button", name="Lift").click()
        assert list(map(float, column(5))) == sorted(lifts)
        page.get_by_label("Lift from").fill("4")
        assert 0 < len(column(5)) == sum(lift >= 4 for lift in lifts) < len(lifts)
        page.get_by_label("Containing").fill("ONERROR butter")
        pairs = list(zip(column(1), column(2), strict=True))
        assert (MARKUP, "butter") in pairs
        assert all(MARKUP in "".join(pair) for pair in pairs)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_lists_are_baskets_too(con):
    report = dbmine.report("SELECT [[1, 2], [3], []][range % 3 + 1] AS items FROM range(90)", item="items", con=con)
    assert "There are 90 baskets and 3 different items" in findings(report)
    assert table(report, "Rules", "Rules") == [["1", "2", 30, 100, 3], ["2", "1", 30, 100, 3]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "chruned"}, 'no column "chruned" in customers.csv; did you mean "churned"'),
        ({"basket": "plan"}, "basket and item"),
        ({"item": "plan"}, "unless .* is a LIST"),
        ({"out": "examples/customers.csv"}, "must be an .html file"),
        ({"tagret": "plan"}, 'did you mean "target"'),
    ],
)
def test_bad_arguments_are_named(workdir, con, options, message):
    with pytest.raises(dbmine.DbmineError, match=rf"\Adbmine\.report: .*{message}"):
        dbmine.report("examples/customers.csv", con=con, **options)
    assert con.sql("FROM duckdb_tables()").fetchall() == []


def test_even_rows_awkward_names_and_infinite_targets(con):
    con.execute("""CREATE TABLE t AS SELECT
        x + 1e9 AS report_part, hash(md5(i::VARCHAR)) / 2e19 AS Report__count,
        if(i % 9 = 0, i % 7, NULL) AS seldom,
        CASE WHEN i % 9 = 0 THEN 'inf'::DOUBLE WHEN i % 9 > 1 THEN 4 * x + sin(i) END AS y
        FROM (SELECT i, hash(i) / 2e19 AS x FROM range(450) AS t(i))""")
    report = dbmine.report("t", "y", con=con)
    assert [own.title for own in report.sections if own.obstacle] == ["Segments"]
    assert "no distinct segments" in findings(report)
    assert "linear regression explains" in findings(report)
    assert "does without “seldom”" in report.html
    assert not re.search(r"\.\d{6}", findings(report))
    bound, rows = re.search(r"where report_part > (\S+), .* of (\d+) rows", findings(report)).groups()
    assert len(con.sql(f"FROM t WHERE isfinite(y) AND report_part > {bound.replace(',', '')}")) == int(rows)


def test_times_within_a_day_are_told_apart(con):
    arrival = "TIMESTAMP '2024-05-01 08:00' + to_minutes(range % 40 * 6 + range % 31)"
    report = dbmine.report(f"SELECT range % 40 % 20 + range % 40 AS stop, {arrival} AS y FROM range(200)", "y", con=con)
    assert re.search(r"typically 2024-05-01 10:\d\d.* off by [\d.]+ minutes", findings(report))


def test_the_sql_for_a_decoded_file_runs_once_it_is_converted(workdir, con):
    (workdir / "old.csv").write_text("drink;price\ncafé;1,5\nthé;2,5\n", encoding="cp1252")
    script = statements(dbmine.report("old.csv"))[0]
    assert main(re.search(r": dbmine (read .*)", script)[1].replace("FILE", "old.csv").split()) == 0
    con.execute(script)
    assert con.table("report_rows").fetchall() == [("café", 1.5), ("thé", 2.5)]


def test_baskets_without_items_are_the_main_finding(con):
    report = dbmine.report("SELECT 1 AS b, NULL::VARCHAR AS i", basket="b", item="i", con=con)
    assert findings(report).startswith("No row has both a basket and a value of “i”.")
