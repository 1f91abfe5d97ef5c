import gzip

import pytest

import dbmine

BASKETS = [(1, "tea"), (2, "tea"), (2, "jam"), (3, "rice"), (3, "jam"), (3, "oats")]


def read(con, tmp_path, content, name="baskets.txt", **options):
    (tmp_path / name).write_bytes(content)
    return dbmine.read_baskets(tmp_path / name, con=con, **options).fetchall()


@pytest.mark.parametrize(
    "content",
    [
        b"tea\ntea,jam\nrice,jam,oats\n",
        b"\xef\xbb\xbftea\r\ntea, jam\r\nrice, jam, oats",
        b"tea;;\n\ntea;jam;\n;;\nrice;jam;oats\n",
        b"tea\ntea\tjam\nrice\tjam\toats\n",
        b"tea \ntea  jam \n rice jam oats \n",
        b'"tea"\n"tea","jam"\n"rice", "jam",oats\n',
        b"tea\rtea|jam\rrice|jam|oats\r",
        b"tea\t\ntea,jam\t\nrice,jam,oats\t\n",
    ],
)
def test_files_as_people_save_them(con, tmp_path, content):
    assert read(con, tmp_path, content) == BASKETS


def test_a_compressed_file(con, tmp_path):
    assert read(con, tmp_path, gzip.compress(b"tea\ntea jam\nrice jam oats\n"), "baskets.dat.gz") == BASKETS


def test_items_keep_their_spaces_quotes_and_zeros(con, tmp_path):
    found = read(con, tmp_path, b'whole milk,"jam, red","12"" pizza",007,7" disc\n')
    assert [item for _, item in found] == ["whole milk", "jam, red", '12" pizza', "007", '7" disc']


@pytest.mark.parametrize(
    ("content", "items"),
    [
        (b'"Big" Cola,jam', ['"Big" Cola', "jam"]),
        (b'12" pizza,14" pizza', ['12" pizza', '14" pizza']),
        (b"1 2\n2,5 3\n4 5\n", ["1", "2", "2,5", "3", "4", "5"]),
        (b"whole milk;;\nred jam;;\n", ["whole milk", "red jam"]),
    ],
)
def test_what_looks_like_a_quote_or_a_delimiter_but_is_none(con, tmp_path, content, items):
    assert [item for _, item in read(con, tmp_path, content)] == items


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"tea\ncaf\xe9\xe0\xe1\xe2\n", "is not UTF-8 near .*caf"),
        (b"tea\nja\x01m\n", "control character in line 2"),
        (b'"a\nb",c\n', 'quotation mark that its line does not close: "a'),
    ],
)
def test_what_would_damage_an_item_is_refused(con, tmp_path, content, message):
    with pytest.raises(dbmine.DbmineError, match=message):
        read(con, tmp_path, content)


def test_a_csv_file_of_single_items_is_not_split_at_spaces(con, tmp_path):
    assert read(con, tmp_path, b"whole milk\nred jam\n", "baskets.csv") == [(1, "whole milk"), (2, "red jam")]


def test_a_given_delimiter_holds(con, tmp_path):
    assert read(con, tmp_path, b"a,b]c\n", delimiter="]") == [(1, "a,b"), (1, "c")]
    with pytest.raises(dbmine.DbmineError, match="delimiter must be one character"):
        read(con, tmp_path, b"a\n", delimiter="::")


def test_a_ragged_file_has_all_its_baskets(con, tmp_path):
    (tmp_path / "b.csv").write_text("tea\ntea,jam\ntea,jam,oats\nrice,jam,oats\n")
    baskets = dbmine.read_baskets(tmp_path / "b.csv", con=con)
    assert (["tea"], 1, 3, 0.75) in dbmine.frequent_itemsets(baskets, "basket", "item", min_count=1).fetchall()


def test_a_long_file_keeps_its_order(con, tmp_path):
    content = "".join(f"{n},x\n" for n in range(1, 300_001)).encode()
    assert read(con, tmp_path, content)[::2] == [(n, str(n)) for n in range(1, 300_001)]
