import datetime
import gzip

import duckdb
import pytest

import dbmine
from dbmine.engine.csv.files import LocalFiles, access_probe
from dbmine.engine.csv.reader import select_table


@pytest.fixture
def read(con, tmp_path):
    def read(content, name="t.csv", pattern=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        path = str(tmp_path / (pattern or name))
        ((access,),) = con.execute(f"SELECT {access_probe(path)}").fetchall()
        relation = con.sql(select_table(path, LocalFiles.find(path, access, 2), frozenset()))
        return dict(zip(relation.columns, map(list, zip(*relation.fetchall(), strict=True)), strict=True))

    return read


def test_types_come_from_the_whole_file(read):
    table = read("sku,kg\n" + "42,2\n" * 30_000 + "0042,2.6\n")
    assert (set(table["sku"]), max(table["kg"])) == ({"42", "0042"}, 2.6)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["9", "NA", "10", "", "2"], [9, None, 10, None, 2]),
        (["1.5", "nan", "?", "-", "-inf", "1e3"], [1.5, None, None, None, -float("inf"), 1000]),
        (["yes", "no"], ["yes", "no"]),
        (["TRUE", "false", "N/A"], [True, False, None]),
        (["red", "NA", "None", "-"], ["red", None, "None", "-"]),
        (["DE", "NA", "US"], ["DE", "NA", "US"]),
        (["YES", "NO", "NA"], ["YES", "NO", None]),
        (["12345678901234567890", "12345678901234567891"], ["12345678901234567890", "12345678901234567891"]),
        (['"1,234.50"', "7"], [1234.5, 7]),
        (['"$1,200"', "(5)", "3.5-", "\u22122", "#DIV/0!"], [1200, -5, -3.5, -2, None]),
        (["12 %", "5%"], [12, 5]),
        (["$5", "€5"], ["$5", "€5"]),
        (["5 Jan 2024", '"March 1, 2024"'], [datetime.date(2024, 1, 5), datetime.date(2024, 3, 1)]),
        (["2024-02-29"], [datetime.date(2024, 2, 29)]),
        (["2023-02-29"], ["2023-02-29"]),
        (["01/02/2024", "13/02/2024"], [datetime.date(2024, 2, 1), datetime.date(2024, 2, 13)]),
        (["1/2/2024 9:30", "1/13/2024"], [datetime.datetime(2024, 1, 2, 9, 30), datetime.datetime(2024, 1, 13)]),
    ],
)
def test_values(read, cells, values):
    found = read("id,x\n" + "".join(f"1,{cell}\n" for cell in cells))["x"]
    assert found == values
    assert [isinstance(value, str) for value in found] == [isinstance(value, str) for value in values]


def test_a_blank_line_of_a_single_column_is_missing(read):
    assert read("x\n9\nNA\n10\n\n2\n") == {"x": [9, None, 10, None, 2]}


@pytest.mark.parametrize(
    "content",
    [
        "a;b\n1,5;#x\n3,5;it's\n",
        "\ufeffa,b\r\n1.5,#x\r\n3.5,it's\r\n",
        "a\tb\n1.5\t#x\n3.5\tit's",
        "sep=;\na;b\n1,5;#x\n3,5;it's\n",
        "Sales report,\nExported: today, noon, by us\n\na,b\n1.5,#x\n\n3.5,it's\n,\n\n",
        "# made by a tool, v2, today\na, b\n1.5, #x\n3.5 ,it's \n",
        '"a","b",\n"1.5","#x",\n"3.5","it\'s",\n',
        "a,b\n1.5,#x\na,b\n3.5,it's\n",
    ],
)
def test_layouts(read, content):
    assert read(content) == {"a": [1.5, 3.5], "b": ["#x", "it's"]}


def test_a_glob_is_matched_by_column_name(read):
    read(gzip.compress(b"a,b\n1,x\n"), "1.csv.gz")
    assert read(gzip.compress(b"b;a\ny;2.5\n"), "2.csv.gz", "*.csv.gz") == {"a": [1, 2.5], "b": ["x", "y"]}


def test_a_changed_file_is_typed_again(read):
    assert read("x\n2\n") == {"x": [2]}
    assert read("x\n2.6\n") == {"x": [2.6]}


def test_clear_columns_decide_an_ambiguous_one(read):
    assert read("a;b\n1.234;2,5\n") == {"a": [1234], "b": [2.5]}
    assert read("a;b\n1.234;2.5\n") == {"a": [1.234], "b": [2.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("tea\ntea,jam\ntea,jam,oats\nrice,jam,oats\n", "is not a table.*read_baskets"),
        ("a,b\n" + "1,2\n" * 1000 + "1,2,3\n", "line 1002 has more fields than the header's 2"),
        ("a,b\n" + "1,2\n" * 1000 + "Total\n", "line 1002 has fewer fields"),
        ("a,b\nkg,EUR\n1,2\n3,4\n5,6\n", "second header line"),
        ("id,b\n1,2\n2,4\nTotal,6\n", "row of totals"),
        ("a,b\n1,2\n  \n3,4\n", "nothing but spaces in line 3"),
        ("colour,\nred,big\nblue,small\n", "line 1 of .* may be a title or an incomplete header"),
        ("1,tea\n2,jam\n", "has no header"),
        (b"a,b\n1,caf\xe9\n", "is not UTF-8"),
        ("a,b\n1,x\n".encode("utf-16"), "is not UTF-8"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quotation mark"),
        ("a,b\n1,01/02/2024\n", '"b" .* day first or month first.*01/02/2024'),
        ("a;b\n1,234;x\n", '"a" .* decimal sign'),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, content, message):
    with pytest.raises((dbmine.DbmineError, duckdb.InvalidInputException), match=message):
        read(content)


def test_an_ambiguous_column_does_not_hinder_a_call_that_leaves_it_alone(con, tmp_path):
    (tmp_path / "t.csv").write_text("id,item,day\n1,tea,01/02/2024\n")
    assert len(dbmine.frequent_itemsets(tmp_path / "t.csv", "id", "item", min_count=1, con=con)) == 1


def test_a_file_is_not_inspected_for_a_caller_who_could_not_read_it(tmp_path):
    path = str(tmp_path / "t.csv")
    (tmp_path / "t.csv").write_text("secret,names\n1,2\n")
    with pytest.raises(dbmine.DbmineError, match="call again"):
        select_table(path, LocalFiles.find(path, "STRUCT(guess VARCHAR)", 1), frozenset())


@pytest.mark.parametrize(
    ("cells", "items"),
    [
        (["250.1", "250.10"], ["250.1", "250.10"]),
        (["1000", "1E3"], ["1000", "1E3"]),
        (['"101,102"', '"101,102,103"'], ["101,102", "101,102,103"]),
        (["2.5", "10.0"], [2.5, 10.0]),
    ],
)
def test_labels_that_look_like_numbers_stay_apart(con, tmp_path, cells, items):
    (tmp_path / "t.csv").write_text("id,code\n" + "".join(f"1,{cell}\n" for cell in cells))
    found = dbmine.frequent_itemsets(tmp_path / "t.csv", "id", "CODE", min_count=1, kind="maximal", con=con)
    assert found.fetchall()[0][0] == items


def test_the_files_of_a_glob_must_have_the_same_columns(read):
    read("a,b\n1,x\n", "1.csv")
    with pytest.raises(dbmine.DbmineError, match='differ in the columns "b", "c"'):
        read("a,c\n1,x\n", "2.csv", "*.csv")


def test_a_thousand_columns(read):
    table = read("\n".join(",".join(f"{prefix}{n}" for n in range(1200)) for prefix in ("x", "", "0.")))
    assert (len(table), table["x1199"]) == (1200, [1199, 0.1199])
