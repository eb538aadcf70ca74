"""Every your-turn task of the book, as a reader of the site and a student meet it."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from book.examining import examined
from exercises.pages import assert_page_agrees, trials, write_page
from lessons import each
from pkcourse.lesson import Given, Mistake, Step, Turn
from pkcourse.lesson.audit import problems
from pkcourse.lesson.task import Task
from pkcourse.notebooks.tasks import for_each_task

CHAPTERS = Path(__file__).parents[2] / "chapters"
LESSONS = [it for it in sorted(CHAPTERS.glob("*.ipynb")) if b"%%your_turn" in it.read_bytes()]


@pytest.fixture(scope="module")
def lean_process():
    """Forking is slow from a process as large as pytest's, and unsafe beside a browser."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.skipif(sys.platform == "win32", reason="a rehearsal forks")
@pytest.mark.parametrize("path", each(LESSONS))
def test_every_task_is_sound_and_the_page_judges_as_python_does(lean_process, page, tmp_path, path):
    tasks = lean_process.submit(for_each_task, path, examined).result()
    assert {name: found for name, (found, _, _) in tasks.items() if found} == {}
    page.goto(write_page(tmp_path / "page.html", [], "".join(it[1] for it in tasks.values())))
    for name, (_, _, questions) in tasks.items():
        forms = page.locator(f"#task-{name} form")
        if not questions:
            forms.get_by_role("checkbox").check()
        for place, (key, options, printed) in enumerate(questions):
            assert_page_agrees(form := forms.nth(place), [key], [trials(key, options)])
            if options:
                form.get_by_label(printed[0], exact=True).check()
            for box, text in zip(form.get_by_role("textbox").all(), printed, strict=False):
                box.fill(text)
            form.evaluate("form => form.requestSubmit()")
    expect(page.locator(".pk-progress")).to_contain_text(f"{len(tasks)} of {len(tasks)} done")


SLIP = Mistake("halved", "x = A / 2", "Do not halve.")
NOTEBOOK = {"np": np, "A": 7.123456, "B": 7.12, "MENU": np.array([250, 500, 750])}


def audited(solution="x = 3 * A", slip=SLIP, givens=None, hint="Treble it.", **more):
    step = Step("x", solution, [slip], **({"ask": "What is x?", "says": "Treble it."} | more))
    turn = Turn(step, givens=[Given("A", "A")] if givens is None else givens, hint=hint)
    return " ".join(problems(Task(turn, dict(NOTEBOOK)), "x = ..."))


def test_a_sound_task_draws_no_complaint():
    assert audited(unit="mg·h/L", decimals=2) == ""


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"ask": ""}, "answers no question"),
        ({"says": ""}, "needs says="),
        ({"says": "It is {A > 1}."}, "'True' is not for a reader"),
        ({"says": "They are {np.arange(20)}."}, "is not for a reader"),
        ({"hint": "Use `A`."}, "say this in words"),
        ({"givens": []}, "the solution needs A"),
        (
            {"givens": [Given("A", "A", decimals=0)], "decimals": 3, "solution": "x = A**2"},
            "digits",
        ),
        ({"solution": "x = A / 1e5", "decimals": 2}, "ask for more decimals"),
        ({"solution": "x = A * np.ones(50)"}, "50 numbers cannot be asked for"),
        ({"solution": "x = A * np.ones(2)"}, "needs 2 labels="),
        ({"solution": "x = 'up' if A else 'down'"}, "needs options="),
        ({"slip": Mistake("near", "x = 3 * 7.12", "No.")}, "'near' is not named"),
        ({"slip": Mistake("nil", "x = A - A", "No.")}, "'nil' is not named"),
        ({"solution": "x = [250, 500][np.argmin([A, 1])]"}, "picked from a menu"),
        (
            {"solution": "x = 500", "options": "MENU", "slip": Mistake("top", "x = 750", "No.")},
            "'top' is not named",
        ),
        (
            {"solution": "x = A > 7.12", "givens": [Given("A", "A", decimals=2)]},
            "['No'] is right by the printed numbers",
        ),
    ],
)
def test_the_audit_finds(fault, complaint):
    assert complaint in audited(**fault)
