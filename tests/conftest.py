import gc
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from dbmine.core.registry import FUNCTIONS
from tests.database import SharedDatabase
from tests.support import ROOT, with_examples


@pytest.fixture(scope="session")
def database():
    return SharedDatabase()


@pytest.fixture
def con(database):
    with database.connection() as con:
        yield con


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty working directory but for the example data."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples" / "baskets.txt", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def shop(workdir, con):
    return with_examples(con)


@pytest.fixture(scope="session")
def postgres_uri():
    """A PostgreSQL server of the tests' own, on loopback."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs = Path(found[-1]).resolve().parent
    owner = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *words):
            subprocess.run([programs / program, "-D", "data", *words], check=True, user=owner, cwd=folder)

        english = ("--locale-provider=icu", "--icu-locale=en-US")  # whose order of text is not DuckDB's
        run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", "--no-sync", *english)
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=server.log", "-o", settings)
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as started:
        yield started


def pytest_collection_modifyitems(items):
    """The contract's tests of one function stand together, so that parallel workers compile different kernels.

    Spark's come first, and so within one worker's first share: no other starts and warms a JVM.
    The docs follow: their processes find the kernels compiled, and they are too long to come last.
    """

    def place(item):
        given = item.callspec.params if hasattr(item, "callspec") else {}
        if "spark" in item.fixturenames or given.get("twin") == "spark":
            return (-1,)
        if example := given.get("example"):
            return (0, FUNCTIONS[example.function].family, example.function)
        return (1 if item.path.name == "test_docs.py" else 2,)

    items.sort(key=place)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Modules and compiled kernels are millions of objects, which the collector need not visit again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("DBMINE_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
