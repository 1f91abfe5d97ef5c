"""Workbooks, encodings, folders and JSON."""

import datetime
import tempfile

import duckdb
import openpyxl
import pytest

import dbmine
from dbmine.core.drafts import draft_of
from tests.support import rows


def save_book(**sheets):
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save("t.xlsx")


@pytest.fixture
def read(con, workdir):
    return lambda path, **options: dbmine.read(path, con=con, **options).to_arrow_table().to_pydict()


def test_a_sheet_is_read_as_people_fill_it(read):
    day, moment = datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4, 5)
    save_book(
        sales=[
            [],
            [None, "Sales of 2024"],
            [],
            [None, " sku ", "kg", "tiny", "typed", "day", "at", "paid", "note"],
            [None, "007", 1.234, 1e-12, "2,5", day, moment, True, 'a, "b"\nc'],
            [],
            [None, 12, "NA", 0.1234567890123, "3", "#N/A", day, False, "=1/0"],
            [None, "12", "2", 1e20, None, day, None, None, "茶"],
        ]
    )
    assert read("t.xlsx") == {
        "sku": ["007", "12", "12"],
        "kg": [1.234, None, 2],
        "tiny": [1e-12, 0.1234567890123, 1e20],
        "typed": [2.5, 3, None],
        "day": [day, None, day],
        "at": [moment, datetime.datetime(2024, 1, 2), None],
        "paid": [True, False, None],
        "note": ['a, "b"\nc', None, "茶"],
    }
    assert read("t.xlsx", header_line=4, columns=["sku"]) == {"sku": ["007", "12", "12"]}


def test_a_sheets_types_come_from_all_its_rows(read):
    save_book(s=[["sku", "kg"], *[[42, 2]] * 1500, ["0042", 2.6]])
    table = read("t.xlsx")
    assert (set(table["sku"]), max(table["kg"])) == ({"42", "0042"}, 2.6)


def test_a_sheets_own_numbers_keep_their_value_under_a_decimal_comma(read):
    save_book(s=[["x"], [1.234], ["2,5"]])
    assert read("t.xlsx", decimal_mark=",") == {"x": [1.234, 2.5]}


def test_text_such_as_2_500_in_a_sheet_is_not_taken_for_a_decimal(read):
    save_book(s=[["x", "y"], [3, 0.5], ["2.500", 1.5]])
    with pytest.raises(dbmine.DbmineError, match="set decimal_mark"):
        read("t.xlsx")
    assert read("t.xlsx", decimal_mark=",") == {"x": [3, 2500], "y": [0.5, 1.5]}


def test_one_of_several_sheets_must_be_named(read):
    save_book(north=[["x"], [1]], south=[["x"], [2]])
    with pytest.raises(dbmine.DbmineError, match='has the sheets "north", "south"; set sheet'):
        read("t.xlsx")
    with pytest.raises(dbmine.DbmineError, match='did you mean "south"'):
        read("t.xlsx", sheet="suoth")
    assert read("t.xlsx", sheet="South") == {"x": [2]}


def test_a_refusal_names_the_workbook_and_leaves_no_copy(read, workdir, monkeypatch):
    (workdir / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(workdir / "scratch"))
    save_book(s=[[1, "tea"], [2, "jam"]])
    with pytest.raises(dbmine.DbmineError, match=r": t\.xlsx has no header"):
        read("t.xlsx")
    assert not list((workdir / "scratch").iterdir())
    (workdir / "t.xlsx").write_text("a,b")
    with pytest.raises(dbmine.DbmineError, match=r"cannot read t\.xlsx as a workbook"):
        read("t.xlsx")


def test_sql_says_what_it_cannot_decode(con, workdir):
    (workdir / "le.csv").write_bytes("a\n茶\n".encode("utf-16"))
    assert rows(con, "FROM dbmine.read('le.csv')") == [("茶",)]
    (workdir / "be.csv").write_bytes("\ufeffa\n茶\n".encode("utf-16-be"))
    (workdir / "w.csv").write_bytes("a\n€\n".encode("cp1252"))
    for arguments, message in {
        "'be.csv', encoding := 'utf-16'": "big-endian utf-16, which DuckDB cannot decode",
        "'w.csv', encoding := 'windows-1252'": "which DuckDB cannot decode; read it from Python",
        "'w.csv', encoding := 'latin-1'": "is not LATIN-1",
        "'t.xlsx'": "is a workbook, which SQL cannot open",
    }.items():
        with pytest.raises(duckdb.InvalidInputException, match=message):
            rows(con, f"FROM dbmine.read({arguments})")


def test_baskets_in_another_encoding_and_with_mixed_line_ends(con, workdir):
    (workdir / "b.txt").write_bytes("thé,€\r\njam\nrice\r".encode("cp1252"))
    found = dbmine.read_baskets("b.txt", encoding="cp1252", con=con).fetchall()
    assert found == [(1, "thé"), (1, "€"), (2, "jam"), (3, "rice")]


@pytest.mark.parametrize(("path", "options"), [("t.xlsx", {}), ("t.csv", {"encoding": "cp1252"})])
def test_nothing_is_copied_without_external_access(workdir, path, options):
    (workdir / path).write_bytes(b"\x81")  # would fail in other words if it were opened
    closed = dbmine.connect(config={"enable_external_access": False})
    with closed, pytest.raises(dbmine.DbmineError, match="Permission Error"):
        dbmine.read(path, con=closed, **options)


def test_a_partitioned_folder_keeps_its_codes(con, read, workdir):
    con.execute("""COPY (FROM (VALUES (1, '007', 2023), (2, '12', 2024)) t(x, shop, year))
                   TO 'sales' (FORMAT parquet, PARTITION_BY (shop, year))""")
    (workdir / "sales" / "_SUCCESS").touch()
    for path in ("sales/", "./sales", "sales/**/*.parquet", workdir / "sales"):
        assert read(path) == {"x": [1, 2], "shop": ["007", "12"], "year": [2023, 2024]}


def test_json_is_typed_from_all_rows_and_guesses_no_date(read, workdir):
    line = '{"kg": %s, "sku": "007", "day": "2024-02-01", "vague": "01-02-2024"}\n'
    (workdir / "t.jsonl").write_text(line % 2 * 30_000 + line % 2.6)
    last = {name: column[-1] for name, column in read("t.jsonl").items()}
    assert last == {"kg": 2.6, "sku": "007", "day": datetime.date(2024, 2, 1), "vague": "01-02-2024"}


def test_a_draft_replaces_the_file_only_once_it_is_whole(tmp_path):
    def write(text, fails):
        with draft_of(tmp_path / "r.html") as draft:
            draft.write_text(text)
            if fails:
                raise KeyboardInterrupt

    write("old", fails=False)
    with pytest.raises(KeyboardInterrupt):
        write("ne", fails=True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.html": "old"}
