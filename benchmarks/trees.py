"""C4.5 beside scikit-learn's entropy tree and Weka's J48 (Debian's package `weka`)."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from harness import best_time, heading, row, run_sections, time_query
from sklearn.tree import DecisionTreeClassifier
from training import LEVELS, SHAPES, call, loaded, training_select

import dbmine

PEER_ROWS = 1_000_000  # the peers take minutes beyond this


def entropy_tree():
    return DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)


def ours(con, options=""):
    """Seconds, leaves, and the accuracy on the table `test`."""
    seconds, _ = time_query(con, call("c45", "t", "label", options), repeats=3)
    ((leaves,),) = con.sql("SELECT statistics['leaves']::BIGINT FROM result").fetchall()
    ((accuracy,),) = con.sql("SELECT avg((prediction = label)::INT) FROM dbmine.predict('result', 'test')").fetchall()
    return seconds, leaves, accuracy


def scikit_learn(con, shape):
    """Categories are given as codes, which is quicker than one-hot columns."""

    def arrays(table):
        labels = con.sql(f"SELECT label = 'yes' AS y FROM {table}").fetchnumpy()["y"]
        return np.column_stack([part for part in loaded(con, table, shape) if part.size]).astype(np.float32), labels

    train = arrays("t")
    seconds, tree = best_time(lambda: entropy_tree().fit(*train), repeats=1)
    return seconds, int(tree.get_n_leaves()), tree.score(*arrays("test"))


def j48(con, shape):
    """The time that Weka reports, which leaves out loading."""
    nominal = {name: [f"'level {n}'" for n in range(count)] for name, count in LEVELS.items()} | {
        "label": ["no", "yes"]
    }
    names = [*SHAPES[shape], "label"]
    kinds = ("{" + ",".join(sorted(nominal[name])) + "}" if name in nominal else "numeric" for name in names)
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(names, kinds, strict=True))
    with tempfile.TemporaryDirectory() as folder:
        for table in ("t", "test"):
            path = Path(folder, f"{table}.arff")
            con.execute(f"COPY (SELECT {', '.join(names)} FROM {table}) TO '{path}' (FORMAT csv, HEADER false)")
            path.write_text(f"@relation t\n{header}@data\n" + re.sub(r"level \d+", r"'\g<0>'", path.read_text()))
        command = "java -Xmx8g -Xss64m -cp /usr/share/java/weka.jar weka.classifiers.trees.J48 -t t.arff -T test.arff"
        printed = subprocess.check_output(command.split(), cwd=folder, text=True)
    seconds, leaves, right = (
        re.findall(pattern, printed)[-1]
        for pattern in (
            r"build model: ([\d.]+)",
            r"Leaves\s*:\s*(\d+)",
            r"Correctly Classified Instances\s+\d+\s+(\S+)",
        )
    )
    return float(seconds), int(leaves), float(right) / 100


def tables(con, size, shape):
    con.execute(f"CREATE TABLE rows AS {training_select(size + 100_000, shape)}")
    con.execute(f"CREATE TABLE t AS FROM rows LIMIT {size}; CREATE TABLE test AS FROM rows OFFSET {size}")
    con.execute("DROP TABLE rows")


def fit():
    heading("Rows", "Columns", "Program", "Seconds", "Leaves", "Accuracy on new rows", "Ratio")
    for size in (PEER_ROWS, 10 * PEER_ROWS):
        for shape in SHAPES:
            with dbmine.connect() as con:
                tables(con, size, shape)
                own = ours(con)
                row(size, shape, "dbmine", *own, "")
                for peer in (scikit_learn, j48) if size == PEER_ROWS else ():
                    theirs = peer(con, shape)
                    row(size, shape, peer.__name__, *theirs, theirs[0] / own[0])


def methods():
    heading("100,000 rows", "Method", "Seconds", "Leaves", "Accuracy on new rows")
    for shape in SHAPES:
        with dbmine.connect() as con:
            tables(con, 100_000, shape)
            for method in ("memory", "sql"):
                row(shape, method, *ours(con, f", method := '{method}'"))


def by_group():
    heading("1,000 groups of", "dbmine, s", "scikit-learn, s", "Ratio")
    for size in (200, 1000):
        with dbmine.connect() as con:
            con.execute(f"CREATE TABLE t AS {training_select(1000 * size, 'numeric', groups=1000)}")
            seconds, _ = time_query(con, call("c45", "t", "label", ", group_by := ['shop']"))
            frame = con.sql("SELECT * REPLACE (label = 'yes' AS label) FROM t").df()

            def loop(frame=frame):
                return [entropy_tree().fit(own[SHAPES["numeric"]], own["label"]) for _, own in frame.groupby("shop")]

            theirs, _ = best_time(loop, repeats=2)
            row(size, seconds, theirs, theirs / seconds)


if __name__ == "__main__":
    run_sections(__doc__, [fit, methods, by_group])
