"""Break each link between helper, outputs, figures and prose, and see the checks turn red."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from explorer.lab import student_environment
from pkcourse.notebooks.prose import unsupported_numbers
from pkcourse.notebooks.refresh import refresh

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    """A copy of the project whose book is just the welcome page."""
    for folder in "code", "tests":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "chapters").mkdir()
    for name in "pyproject.toml", "conftest.py", "chapters/welcome.ipynb":
        shutil.copy(ROOT / name, tmp_path / name)
    return tmp_path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def run_checks(project):
    command = [sys.executable, "-m", "pytest", "tests/book/test_notebooks.py", "chapters"]
    environment = student_environment() | {"PYTHONPATH": str(project / "code")}
    return subprocess.run(
        [*command, "-k", "welcome"], cwd=project, env=environment, capture_output=True, text=True
    )


def refreshed(project):
    return refresh(project / "chapters/welcome.ipynb", project / "code/pkcourse/lesson/data")


@pytest.mark.slow
def test_refreshing_leaves_no_diff_and_a_new_cell_changes_no_other(project):
    page = project / "chapters/welcome.ipynb"
    assert refreshed(project) == []
    notebook = nbformat.read(page, as_version=4)
    notebook.cells.insert(1, new_markdown_cell("A new paragraph."))
    nbformat.write(notebook, page)
    refreshed(project)
    assert nbformat.read(page, as_version=4) == notebook
    assert run_checks(project).returncode == 0


def test_a_changed_case_is_reported_whole_and_nothing_is_written(project):
    page, record = project / "chapters/welcome.ipynb", "code/pkcourse/lesson/data/welcome.json"
    edit(page, "LEVEL = 8.6", "LEVEL = 9.0")
    before = page.read_bytes(), (project / record).read_bytes()
    with pytest.raises(ValueError) as error:
        refreshed(project)
    assert (page.read_bytes(), (project / record).read_bytes()) == before
    # The slow particle is now the MAP: 10 exp(-0.8) = 4.493, and P(N(4.493, 0.4) > 4) = 0.8913.
    report = str(error.value)
    assert report.count("is not true") == 2
    assert "30 * single.ccdf(THRESHOLD) is 26.7" in report
    assert "0.7 has become 89.1" in report and "22.7 has become " in report


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("code/pkforecast/curves.py", "np.exp(-rate", "np.exp(-1.01 * rate", "mismatch 'text/"),
        ("code/pkforecast/plot.py", "forecast.pdf(y)", "forecast.cdf(y)", "plotted+json"),
        ("chapters/welcome.ipynb", "22.7%</td>", "27.2%</td>", "mismatch 'text/html'"),
        ("chapters/welcome.ipynb", "other at 22.7%", "other at 27.2%", "27.2 is neither printed"),
        ("chapters/welcome.ipynb", "> 30 * single", "> 60 * single", "claims here is not true"),
        ("code/pkcourse/lesson/data/welcome.json", "8.6", "8.7", "test_records_its_inputs"),
    ],
    ids=["helper", "plotted data", "stored output", "prose", "claim", "recorded input"],
)
def test_a_change_turns_the_run_red(project, file, old, new, complaint):
    edit(project / file, old, new)
    result = run_checks(project)
    assert result.returncode == 1 and complaint in result.stdout


def test_an_unexecuted_notebook_turns_the_run_red(project):
    nbformat.write(new_notebook(cells=[new_code_cell("1 + 1")]), project / "chapters/welcome.ipynb")
    assert "FAILED tests/book/test_notebooks.py::test_was_run" in run_checks(project).stdout


@pytest.mark.parametrize(
    ("text", "backed"),
    [
        ("The mean is 3.134, from 5.598 mg/L.", True),
        ("It lies −1.115, or 1.115 below, with chance $3.66 \\times 10^{-7}$.", True),
        ("See Figure 1.12, Equations 2.10 and 2.11, and [Yao (2018)](a/10.1214/17).", True),
        ("A dose of 400 mg, in 2,000 patients, with SD 0.97.", True),
        ("The mean is 3.135.", False),
        ("The mean is $\\mu\\approx3.135$.", False),
        ("The mean is -3.134.", False),
        ("In 1,250 patients.", False),
        ("The SD is 0.970.", False),
        ("A claim is no input: 7.77.", False),
        ("A comment is no input: 8.88.", False),
    ],
)
def test_which_numbers_count_as_backed(text, backed):
    code = new_code_cell("y = 5.598  # 8.88\nlesson.claim(lambda: y < 7.77)")
    code.outputs = [new_output("stream", text="3.134 -1.115 3.66e-07")]
    notebook = new_notebook(cells=[code, new_markdown_cell(text)])
    assert (unsupported_numbers(notebook) == []) == backed
