"""The examples of the README, the docs and examples/ run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

# The reference's examples are the declarations', which the contract suite runs.
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sql|python|sh)\n(.*?)^```", re.M | re.S)


def run(*command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path}, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
@pytest.mark.usefixtures("workdir")
def test_code_blocks_run(page):
    """A page's blocks of one language form one script. Those marked `console` install or measure."""
    scripts = {}
    for language, code in BLOCK.findall(page.read_text()):
        scripts[language] = scripts.get(language, "") + code
    runners = {"sql": ["dbmine", "sql", "--"], "python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}
    for language, script in scripts.items():
        run(*runners[language], script)


@pytest.mark.parametrize("page", [*PAGES, *(ROOT / "docs" / "reference").glob("*.md")], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.sql")), ids=lambda script: script.name)
@pytest.mark.usefixtures("workdir")
def test_example_scripts_give_rows(script):
    assert len(run("dbmine", "sql", script).splitlines()) > 3


def test_the_example_data_is_what_its_generator_makes(workdir):
    run(sys.executable, "examples/make_data.py")
    for path in filter(Path.is_file, (ROOT / "examples").iterdir()):
        assert (workdir / "examples" / path.name).read_bytes() == path.read_bytes()
