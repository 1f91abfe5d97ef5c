import shutil
import warnings

import pytest

from tests.warehouse.twins import PostgresTwin, SparkTwin

# Tiny tables need neither parallel stages nor an optimising compiler.
_QUICK_SPARK = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.log.level": "OFF",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.session.timeZone": "America/Sao_Paulo",  # no result may depend on it
    "spark.sql.shuffle.partitions": "1",
}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    with warnings.catch_warnings(action="ignore"):
        sql = pytest.importorskip("pyspark.sql", reason="pyspark is not installed")
        if not shutil.which("java"):
            pytest.skip("Java is not installed")
        settings = _QUICK_SPARK | {"spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark"))}
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
            session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
        session.range(1).toArrow()
    yield session
    session.stop()


@pytest.fixture
def on_postgres(con, postgres_uri):
    with PostgresTwin(con, postgres_uri) as twin:
        yield twin


@pytest.fixture
def on_spark(con, spark):
    with SparkTwin(con, spark) as twin:
        yield twin


@pytest.fixture(params=["postgres", "spark"])
def twin(request):
    """DuckDB beside each warehouse in turn."""
    return request.getfixturevalue(f"on_{request.param}")
