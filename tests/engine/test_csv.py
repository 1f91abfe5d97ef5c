import datetime
import gzip

import pytest

import dbmine
from dbmine.engine.csv.files import LocalFiles, TextSource
from dbmine.engine.csv.reader import select_table


@pytest.fixture
def read(con, tmp_path):
    def read(content, name="t.csv", pattern=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        relation = dbmine.read(tmp_path / (pattern or name), con=con, **options)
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
        (["$-17.75", "-$2", "$3"], [-17.75, -2, 3]),
        (["12 %", "5%"], [12, 5]),
        (["5 kg", "2.5kg", "(3 kg)"], [5, 2.5, -3]),
        (["536365", "536366", "C536379", "536367"], ["536365", "536366", "C536379", "536367"]),
        (["2", "4", "more"] * 3, ["2", "4", "more"] * 3),
        (["1st", "2nd", "3rd"], ["1st", "2nd", "3rd"]),
        (["\u00a07\t", "8"], [7, 8]),
        (["13-02-2024"], [datetime.date(2024, 2, 13)]),
        (["2/13/24"], [datetime.date(2024, 2, 13)]),
        (["13-Feb-24"], [datetime.date(2024, 2, 13)]),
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
        "a,b\r\n1.5,#x\n\r\n3.5,it's\r",
        "\n \nSales\r\n\r\na,b\n1.5,#x\n  \n3.5,it's\n\t\n",
        "Exported:,today,,\n,,,\n,a,b,\n,1.5,#x,\n,3.5,it's,\n",
        "a\tb\r\n1.5\t#x\r\n3.5\tit's\r\n".encode("utf-16"),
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
        ("a,b\r\n1,2\n  \n3,4,5\n", "line 4 has more fields"),
        ('a,b\r\n1,2\n3,"x"y\n', "quotation mark in line 3"),
        ("a,b\n" + "1,x\n" * 30_000 + "oops,x\n", '"a" .* has numbers, but also "oops"; set missing_markers'),
        ("a\n" + "".join(f"{n}\nunknown\nunknown\n" for n in range(20)), 'but also "unknown"'),
        ("a,b\n$5,x\n€5,y\n", 'unlike units .* "\\$5", "€5"; .* set types'),
        ("a,b\n5 kg,x\n700 g,y\n", "unlike units"),
        ("a;b\n1.5;x\n2,5;y\n", "unlike units or decimal marks"),
        (b"a,b\n" + b"1,x\n" * 30_000 + b"1,caf\xe9\xe0\xe1\xe2\n", "is not UTF-8 near .*caf.*; set encoding"),
        ("colour,\nred,big\nblue,small\n", "line 1 of .* may be a title or an incomplete header"),
        ("1,tea\n2,jam\n", "has no header"),
        (b"a,b\n1,caf\xe9\xe0\xe1\xe2\n", "is not UTF-8"),
        ("a,b\n1,x\n".encode("utf-16-le"), "is not UTF-8"),
        ('a,b\n1,x\n2,"y\n3,z\n', "quotation mark"),
        ("a,b\n1,01/02/2024\n", '"b" .* day first or month first.*01/02/2024'),
        ("a;b\n1,234;x\n", '"a" .* decimal mark'),
    ],
    ids=lambda given: repr(given[:40]),
)
def test_what_cannot_be_read_safely_is_refused(read, content, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        read(content)


def test_an_ambiguous_column_does_not_hinder_a_call_that_leaves_it_alone(con, tmp_path):
    (tmp_path / "t.csv").write_text("id,item,day\n1,tea,01/02/2024\n")
    assert len(dbmine.frequent_itemsets(tmp_path / "t.csv", "id", "item", min_count=1, con=con)) == 1


def test_a_file_is_not_inspected_for_a_caller_who_could_not_read_it(tmp_path):
    source = TextSource(str(tmp_path / "t.csv"), "t.csv")
    (tmp_path / "t.csv").write_text("secret,names\n1,2\n")
    with pytest.raises(dbmine.DbmineError, match="call again"):
        select_table(source, LocalFiles.find(source, "STRUCT(guess VARCHAR)", 1), frozenset())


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


@pytest.mark.parametrize(
    ("content", "options", "table"),
    [
        ("a;b\n1,234;x\n", {"decimal_mark": ","}, {"a": [1.234], "b": ["x"]}),
        ("a;b\n1,234;x\n", {"decimal_mark": "."}, {"a": [1234], "b": ["x"]}),
        ("a\n01/02/2024\n", {"date_order": "dmy"}, {"a": [datetime.date(2024, 2, 1)]}),
        ("a\n01/02/2024\n", {"date_order": "mdy"}, {"a": [datetime.date(2024, 1, 2)]}),
        ("1,tea\n2,jam\n", {"header_line": 0}, {"column0": [1, 2], "column1": ["tea", "jam"]}),
        ("1,tea\n2,jam\n", {"header_line": 1}, {"1": [2], "tea": ["jam"]}),
        ("colour,\nred,big\nblue,small\n", {"header_line": 2}, {"red": ["blue"], "big": ["small"]}),
        ("a,b\nkg,EUR\n1,2\n3,4\n5,6\n", {"data_line": 3}, {"a": [1, 3, 5], "b": [2, 4, 6]}),
        ("id,b\n1,2\n2,4\nTotal,6\n", {"footer_lines": 1}, {"id": [1, 2], "b": [2, 4]}),
        ("id,b\nx,2\nTotal,6\n", {"footer_lines": 0}, {"id": ["x", "Total"], "b": [2, 6]}),
        ("a,b\n1,2\n\nSource: us\nx,y,z\n\n", {"footer_lines": 2}, {"a": [1], "b": [2]}),
        ("a:b,c\n1:x,y\n2:z,y,'\n", {"delimiter": ":"}, {"a": [1, 2], "b,c": ["x,y", "z,y,'"]}),
        ("a\n1\n2\nn.a.\n", {"missing_markers": ["n.a."]}, {"a": [1, 2, None]}),
        ("a\n1\n2\nn.a.\nNA\n", {"types": {"A": "text"}}, {"a": ["1", "2", "n.a.", None]}),
        ("a\n1\n2\nn.a.\nNA\n", {"types": {"a": "verbatim"}}, {"a": ["1", "2", "n.a.", "NA"]}),
        ("a\n$1\n€2.5\n4\n5\n5\n5\n3 pcs\noops\n", {"types": {"a": "number"}}, {"a": [1, 2.5, 4, 5, 5, 5, 3, None]}),
        ("a\nдюжий\n".encode("cp1251"), {"encoding": "windows-1251"}, {"a": ["дюжий"]}),
        ("a\nWałęsa Michałek\n".encode("cp1250"), {"encoding": "cp1250"}, {"a": ["Wałęsa Michałek"]}),
        ("a\n张三\n".encode("gbk"), {"encoding": "gbk"}, {"a": ["张三"]}),
        ("a\nÃ©\né\n".encode("latin-1"), {"encoding": "latin-1"}, {"a": ["Ã©", "é"]}),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(read, content, options, table):
    with pytest.raises(dbmine.DbmineError, match=f"set {next(iter(options))} to"):
        read(content)
    assert read(content, **options) == table


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_usual_encodings_need_no_option(read, encoding):
    text = "\ufeff" * ("16" in encoding) + "name;price\n" + "plain;1,5\n" * 3 + "“Größe” €;2,5\n"
    assert read(text.encode(encoding)) == {"name": [*["plain"] * 3, "“Größe” €"], "price": [1.5, 1.5, 1.5, 2.5]}


def test_codes_can_be_made_numbers(read):
    assert read("a\n007\n12345678901234567890\n", types={"a": "number"}) == {"a": [7, 12345678901234567890.0]}


def test_a_single_column_may_hold_its_own_name(read):
    assert read("a\r\nb\na\n") == {"a": ["b", "a"]}


def test_another_spelling_of_dates(read):
    assert read("a,b\n20240201,12345\n", date_format="%Y%m%d") == {"a": [datetime.date(2024, 2, 1)], "b": [12345]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "zip"}, "encoding must be the name of one"),
        ({"encoding": "ascii"}, "t.csv is not ASCII"),
        ({"delimiter": ";;"}, "delimiter must be one character"),
        ({"header_line": 9}, "line 9 of .* is blank or beyond its end"),
        ({"data_line": 1}, "data_line must be below the header"),
        ({"date_format": "%Q"}, "date_format must be"),
        ({"types": {"prize": "text"}}, 'did you mean "price"'),
        ({"sheet": "x"}, "sheet is an option for a workbook"),
    ],
)
def test_a_wrong_option_is_refused(read, options, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        read("price,b\n1,é\n", **options)


def test_codes_above_digits_are_no_second_header(read):
    assert read("a,b\nA17,B2\n1,2\n3,4\n5,6\n") == {"a": ["A17", "1", "3", "5"], "b": ["B2", "2", "4", "6"]}


def test_the_files_of_a_glob_may_pad_and_case_their_names_and_each_have_a_footer(read):
    read("a,b\n1,2\nTotal,2\n", "1.csv", footer_lines=1)
    assert read(" B ,A\n4,3\n4,Total\n", "2.csv", "*.csv", footer_lines=1) == {"a": [1, 3], "b": [2, 4]}


def test_stray_words_hinder_neither_labels_nor_other_columns(read):
    content = "a,b\n1,1\n2,2\n3,POST\n"
    assert read(content, columns=["a"]) == {"a": [1, 2, 3]}
    assert read(content, codes=["b"])["b"] == ["1", "2", "POST"]
