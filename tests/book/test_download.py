"""A notebook downloaded alone: it runs, and it can be closed and opened again."""

import subprocess
import sys
import tomllib

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell, new_notebook
from packaging.requirements import Requirement

from book.student import work_close_and_come_back, write_sample
from built_site import BOOK
from explorer.lab import jupyterlab
from pkcourse import worked_numbers
from pkcourse.notebooks.cells import code_cells, only_checks
from pkcourse.notebooks.standalone import pack, standalone
from pkcourse.site import sources

NOTEBOOKS = sorted(path.stem for path in (BOOK / "chapters").glob("*.ipynb"))


def built(site, name):
    return BeautifulSoup((site / "chapters" / name).read_text(encoding="utf-8"), "html.parser")


@pytest.mark.slow
def test_a_student_works_closes_and_comes_back(page, tmp_path):
    write_sample(tmp_path)
    with jupyterlab(tmp_path) as open_notebook:
        work_close_and_come_back(page, open_notebook)


def test_the_carried_helper_and_data_are_used_and_a_students_file_is_kept(tmp_path):
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("book", encoding="utf-8")
    home = tmp_path / "home"
    (home / "data").mkdir(parents=True)
    (home / "data" / "b.txt").write_text("mine", encoding="utf-8")
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Title")]), tmp_path / "one.ipynb")
    packed = pack(sources.helper_files(), {name: tmp_path / name for name in ("a.txt", "b.txt")})
    script = standalone(tmp_path / "one.ipynb", packed).cells[1].source
    script += "\nimport pkforecast as pk\nprint(len(pk.datasets.theophylline()), pk.__file__)"
    printed = subprocess.check_output([sys.executable], input=script, text=True, cwd=home)
    assert printed.startswith("12 ") and "pkforecast-" in printed
    assert [path.read_text() for path in sorted(home.glob("data/*"))] == ["book", "mine"]


def test_installing_the_helper_moves_nothing_in_colab():
    lines = (BOOK / "tests/book/colab-pins.txt").read_text(encoding="utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((BOOK / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[needed.name] in needed.specifier, needed


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_page_says_how_to_run_it_and_offers_the_whole_notebook(site, name):
    (link,) = built(site, f"{name}.html").select(".run-line a[download][href$=ipynb]")
    offered = nbformat.read(site / "chapters" / link["href"], as_version=4)
    stored = nbformat.read(BOOK / "chapters" / f"{name}.ipynb", as_version=4)
    assert "_unpack" in offered.cells[1].source
    assert [c.source for c in offered.cells[2:]] == [c.source for c in stored.cells[1:]]


def test_each_worked_number_links_to_open_code_in_a_section_that_shows_it(site):
    pages = {f"{name}.html": built(site, f"{name}.html") for name in worked_numbers.PAGES.values()}
    rows = built(site, "worked_numbers.html").select("tbody tr")
    assert len(rows) == sum(len(worked_numbers.published(n)) for n in worked_numbers.PAGES)
    for row in rows:
        name, _, anchor = row.a["href"].partition("#")
        target = pages[name].find(id=anchor)
        cell = target.find_parent(class_="cell") or target
        printed = row.select("td")[1].text.strip()
        assert cell.select(".cell_input") and not cell.select("details"), row.a.text
        assert printed in cell.find_parent("section").text.replace("−", "-"), row.a.text


def test_a_page_leaves_out_cells_that_only_check(site):
    stored = nbformat.read(BOOK / "chapters" / "ch1_map_and_predictive.ipynb", as_version=4)
    code = code_cells(stored)
    shown = built(site, "ch1_map_and_predictive.html").select(".cell")
    assert 0 < sum(map(only_checks, code)) == len(code) - len(shown)
