"""Every input can go up and down, and every your-turn solution passes with it."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lessons import each
from pkcourse.lesson import Mistake, Step, Turn
from pkcourse.notebooks.sweep import sweep
from pkcourse.turns import welcome

CHAPTERS = Path(__file__).parents[2] / "chapters"
LESSONS = [path for path in sorted(CHAPTERS.glob("*.ipynb")) if path.stem != "worked_numbers"]
SLOW = ("lab1", "lab3", "lab4", "lab5", "lab6", "project")
EXPLORER = """from pkforecast.explorer import Slider, explore
explore(lambda ax, k: str(len(ax.plot([0, 6 * k]))), alt="A line.", k=Slider("k", [1, 2]))"""

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="a sweep forks"),
    pytest.mark.filterwarnings("ignore:This process .* is multi-threaded"),
]


@pytest.fixture(scope="module")
def lean_process():
    """A sweep forks hundreds of times, which is slow from a process as large as pytest's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.parametrize("path", each(LESSONS))
def test_inputs_move_the_results_and_solutions_pass(lean_process, path):
    joint_runs = 1 if path.stem.startswith(SLOW) else 2
    trials, problems = lean_process.submit(sweep, path, seed=1, joint_runs=joint_runs).result()
    assert problems == []
    assert sum(len(t.changes) > 1 and t.status == "moved" for t in trials) == joint_runs


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_every_change_of_every_input_runs_to_the_end_or_is_refused(lean_process, path):
    trials, problems = lean_process.submit(sweep, path).result()
    assert trials and problems == []


def swept(folder, code, tags=()):
    cells = [
        new_code_cell("from pkcourse.lesson import Lesson\nlesson = Lesson('welcome', globals())"),
        new_code_cell("A = 4\nB = 6.0", metadata={"tags": ["parameters"]}),
        new_code_cell("print(A)"),
        new_code_cell(code, metadata={"tags": list(tags)}),
    ]
    nbformat.write(new_notebook(cells=cells), folder / "welcome.ipynb")
    return sweep(folder / "welcome.ipynb", seed=1)


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("print(6.0)", "B: no change to it moved a result"),
        (EXPLORER, "B: no change to it moved a result"),
        ("print(B)\n1 / (A - 2)", "ZeroDivisionError"),
        ("print(B)\nimport numpy\nnumpy.sqrt(5 - A)", "RuntimeWarning"),
        ("lesson.need(lambda: B == 6, 'B is fixed.')", "B: no change to it moved a result"),
    ],
    ids=["typed twice", "typed in an explorer", "late crash", "warning", "always refused"],
)
def test_the_sweep_finds(tmp_path, code, complaint):
    assert complaint in swept(tmp_path, code)[1][0]


def test_an_explorer_whose_name_is_reused_is_found(tmp_path):
    code = f"slope = B\n{EXPLORER.replace('6 * k', 'slope * k')}\nslope = 1"
    assert "a later cell reuses a name" in swept(tmp_path, code)[1][0]


def test_a_refused_value_gives_way_to_a_milder_one(tmp_path):
    trials, problems = swept(tmp_path, "lesson.need(lambda: B < 7, 'B is too big.')\nB")
    assert problems == []
    assert [t.status for t in trials if t.changes.keys() == {"B"}] == ["refused", "moved", "moved"]


def test_a_task_that_breaks_with_other_inputs_is_found(tmp_path, monkeypatch):
    step = Step("x", "x = B / (A - 2)", [Mistake("product", "x = A * B", "Divide.")])
    monkeypatch.setattr(welcome, "share", Turn(step, hint="Divide."), raising=False)
    _, problems = swept(tmp_path, "%%your_turn share\nx = ...", ["your-turn"])
    assert "the task share cannot be set: ZeroDivisionError" in " ".join(problems)
