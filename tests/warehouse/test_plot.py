"""Pictures of a warehouse table are those of its rows, and say when they fetch only some."""

from dbmine import plot
from dbmine.plot import rows

POINTS = "SELECT sin(i) AS a, cos(i) AS b, sin(i * i) AS c, 'k' || i % 20 AS cluster FROM range(200) AS t(i)"


def test_a_picture_is_that_of_the_rows_or_tells_of_its_sample(on_postgres, con, monkeypatch):
    on_postgres.store("points", POINTS)
    there = on_postgres.table("points")
    assert plot.histogram(there, "a").to_svg() == plot.histogram(con.sql(POINTS), "a").to_svg()
    monkeypatch.setattr(rows, "_FETCHED_ROWS", 100)
    for picture in (plot.stars(there, by="cluster"), plot.clusters(there), plot.clusters(there, columns=["a", "b"])):
        assert repr(picture).count("100 of the warehouse's 200 rows") == 1
