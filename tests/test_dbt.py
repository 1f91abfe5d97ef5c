"""The real dbt builds a copy of the example project, with some models added."""

import json
import os
import shutil
import subprocess
import sys

import duckdb
import pytest
from dbt.adapters.duckdb.credentials import DuckDBCredentials
from dbt_common.exceptions import DbtRuntimeError

import dbmine
from dbmine.dbt import Plugin
from tests.support import ROOT, rows

SCALE = """from dbmine.normalize('{{ ref("%s") }}', columns := '%s')"""
ADDED = {
    "a_view.sql": SCALE % ("stg_customers", "spend"),
    "over_a_view.sql": """with v as (from {{ ref("a_view") }}) from dbmine.normalize('v', columns := 'months')""",
    "an_ephemeral.sql": "{{ config(materialized='ephemeral') }}" + SCALE % ("stg_customers", "spend"),
    "over_an_ephemeral.sql": "{{ config(materialized='table') }}" + SCALE % ("an_ephemeral", "months"),
    "external_model.sql": "{{ config(materialized='external', location='m.parquet') }} from {{ ref('churn_model') }}",
    "from_parquet.sql": """with m as (from {{ source("lake", "called") }}) -- {{ ref("external_model") }}
        from dbmine.predict('m', '{{ ref("stg_customers") }}')""",
    "in_python.py": """import dbmine
def model(dbt, session):
    return dbmine.normalize(dbt.ref("a_view"), columns="months")""",
    "from_a_frame.py": """import dbmine
def model(dbt, session):
    return dbmine.normalize(dbt.ref("a_view").df(), columns="months", con=session)""",
    "lake.yml": """sources:
  - name: lake
    tables:
      - {name: plain, config: {meta: {external_location: m.parquet}}}
      - {name: called, config: {meta: {external_location: "read_parquet('m.parquet')"}}}""",
}
REFUSED = {
    "misspelt": (SCALE % ("stg_customers", "spent"), 'no column "spent" in "shop"."main"."stg_customers"; did you'),
    "nested": (SCALE % ("a_view", "months"), "its source is a view that calls normalize too; make that a table"),
    "quoted_path": ("""from dbmine.rules('{{ source("lake", "plain") }}')""", "rules: dbt renders this source"),
    "quoted_call": ("""from dbmine.rules('{{ source("lake", "called") }}')""", "rules: dbt renders this source"),
}
# One process for all commands, as dbt takes seconds to start.
COMMANDS = """
import json, shutil
from dbt.cli.main import dbtRunner

def dbt(*words):
    return dbtRunner().invoke([*words, "--quiet"]).result

dbt("build")
shutil.copy("target/run_results.json", "built.json")
with open("../customers.csv", "a") as customers:
    customers.write("601,30,40000,2,80.5,4,basic,north,true\\n")
dbt("run", "--select", "customer_parts", "churn_scores")
shown = dbt("show", "--inline", "from dbmine.profile('{{ ref('stg_orders') }}')").results[0].agate_table
with open("shown.json", "w") as file:
    json.dump([row[0] for row in shown.rows], file)
dbt("docs", "generate", "--no-compile")
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    examples = tmp_path_factory.mktemp("dbt") / "examples"
    shutil.copytree(ROOT / "examples", examples, ignore=shutil.ignore_patterns("target", "*.duckdb"))
    project = examples / "dbt"
    for name, text in (ADDED | {f"{name}.sql": sql for name, (sql, _) in REFUSED.items()}).items():
        (project / "models" / name).write_text(text)
    environment = os.environ | {"DO_NOT_TRACK": "1", "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", COMMANDS], cwd=project, env=environment, check=True)
    return project


def check_outcomes(project):
    results = json.loads((project / "built.json").read_text())["results"]
    outcomes = {result["unique_id"].split(".")[2]: result for result in results}
    assert {name for name, result in outcomes.items() if result["status"] not in ("success", "pass")} == set(REFUSED)
    assert outcomes["churn_model_beats_chance"]["status"] == "pass"
    for name, (_, cause) in REFUSED.items():
        assert cause in outcomes[name]["message"]
    assert json.loads((project / "shown.json").read_text()) == ["order_id", "store", "product"]
    catalog = json.loads((project / "target" / "catalog.json").read_text())["nodes"]
    assert catalog["model.shop.a_view"]["columns"]["spend"]["type"] == "DOUBLE"


def check_rows(con):
    def assert_same(built, direct):
        assert rows(con, f"FROM {built} ORDER BY ALL") == direct.order("ALL").fetchall() != []

    before = con.read_csv(str(ROOT / "examples" / "customers.csv"))
    after = con.read_csv("../customers.csv")
    options = {"min_support": 0.03, "min_lift": 2, "drop_redundant": True}
    assert_same("basket_rules", dbmine.association_rules("../orders.csv", "order_id", "product", con=con, **options))
    for name in ("over_an_ephemeral", "in_python", "from_a_frame"):
        assert_same(name, dbmine.normalize(before, columns=["spend", "months"]))
    assert_same("over_a_view", dbmine.normalize(after, columns=["spend", "months"]))

    train = dbmine.split(before, test_fraction=0.25, strata="churned").filter("part = 'train'")
    model = dbmine.logistic_regression(train, "churned", exclude=["customer_id", "part"])
    scores = dict(dbmine.predict(model, after).select("customer_id, score").fetchall())
    for name in ("churn_scores", "from_parquet"):
        built = rows(con, f"SELECT customer_id, score FROM {name}")
        assert len(built) == 601
        assert dict(built) == pytest.approx(scores)


def test_the_example_project(project, monkeypatch):
    """One test, so that parallel workers do not each run dbt."""
    monkeypatch.chdir(project)
    check_outcomes(project)
    with duckdb.connect("shop.duckdb", read_only=True) as con:
        assert rows(con, "SELECT count(*) FROM churn_scores") == [(601,)]
        with pytest.raises(duckdb.CatalogException, match="normalize does not exist"):
            con.execute("FROM a_view")
        dbmine.register(con)
        check_rows(con)


@pytest.mark.parametrize(
    ("profile", "rival"),
    [
        ({"path": "data/dbmine.duckdb"}, "database file"),
        ({"schema": "DBMine"}, "schema"),
        ({"attach": [{"path": "other.duckdb", "alias": "dbmine"}]}, "attached database"),
    ],
)
def test_a_profile_that_takes_the_name_is_refused(profile, rival):
    with pytest.raises(DbtRuntimeError, match=f"give the profile's {rival} another"):
        Plugin("dbt", {}, DuckDBCredentials.from_dict({"path": "shop.duckdb"} | profile))


def test_a_schema_that_takes_the_name_later_is_named():
    with dbmine.connect() as con:
        cursor = Plugin("dbt", {}, DuckDBCredentials()).modify_cursor(con)
        cursor.execute("CREATE SCHEMA dbmine")
        with pytest.raises(duckdb.BinderException, match="give the schema another"):
            cursor.execute("FROM dbmine.functions()")


def test_a_file_that_holds_such_a_schema_is_refused():
    with duckdb.connect() as con:
        con.execute("CREATE SCHEMA dbmine")
        with pytest.raises(DbtRuntimeError, match="drop the old one"):
            Plugin("dbt", {}, DuckDBCredentials()).configure_connection(con)
