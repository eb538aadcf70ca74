"""Exercises in a notebook: stored, and with a live kernel."""

import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from explorer.lab import PATIENCE_SECONDS, jupyterlab, run_all
from pkcourse.bank import EXERCISES, for_part
from pkcourse.draw import published
from pkcourse.notebooks.refresh import refresh
from pkcourse.practice import check

CELL = 'from pkcourse.practice import practice\n\npractice("primer")'


def test_check_tries_a_function_beyond_the_values_on_show():
    (shown,) = published(EXERCISES["code_mixture_variance"], 1)
    copied = iter(shown.private.answer.value)

    def mixture_variance(weights, means, sds):
        return next(copied, 1.0)

    assert check(mixture_variance).status == "wrong"

    def mixture_variance(weights, means, sds):
        return np.cov(means, aweights=weights, ddof=0) + weights @ sds**2

    assert repr(check(mixture_variance)) == "Correct."
    with pytest.raises(ValueError, match=r"name it as its exercise does.*mixture_variance"):
        check(lambda weights, means, sds: 1.0)


def test_check_explains_a_caret():
    def mixture_variance(weights, means, sds):
        return weights @ (sds ^ 2)

    assert "a power is written `**`" in repr(check(mixture_variance))


def test_practice_needs_nothing_from_the_teach_extra():
    blocked = "markdown_it", "mdit_py_plugins", "nbformat", "sphinx"
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked}))\n{CELL}"
    subprocess.run([sys.executable, "-X", "utf8", "-c", script], check=True, capture_output=True)


@pytest.mark.slow
def test_in_jupyterlab_stored_and_then_live(page, tmp_path):
    path = tmp_path / "primer.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(CELL)]), path)
    refresh(path)
    first, second = published(EXERCISES["half_life"], 2)
    (choice,) = published(EXERCISES["true_or_measured"], 1)
    patience = {"timeout": PATIENCE_SECONDS * 1000}
    with jupyterlab(tmp_path) as open_notebook:
        open_notebook(page, path.name)
        output = page.locator(".jp-Cell-outputArea")
        expect(output.locator("details")).to_have_count(len(for_part("primer")), **patience)
        solution = output.get_by_text(f"{first.private.answer.value:.2f} h")
        expect(solution).to_have_count(1)
        expect(solution).to_be_hidden()

        run_all(page)
        box, feedback = output.get_by_label("Your answer (h)"), output.get_by_role("alert")
        box.fill("3,134")
        box.press("Enter")
        expect(feedback.first).to_contain_text("comma", **patience)
        output.get_by_role("button", name="New numbers").first.click()
        expect(feedback.first).to_contain_text("set 2 of", **patience)
        expect(output).to_contain_text(f"= {second.public.inputs['clearance']} L/h", **patience)
        box.fill(f"{second.private.answer.value:.2f}")
        output.get_by_role("button", name="Check").first.click()
        expect(feedback.first).to_have_text("Correct.", **patience)

        card = output.locator(".widget-vbox .widget-vbox", has_text="True or measured?")
        card.get_by_role("radio", name=choice.private.answer.value).check()
        card.get_by_role("button", name="Check").click()
        expect(card.get_by_role("alert")).to_have_text("Correct.", **patience)
        expect(output).not_to_contain_text(re.compile(r"\$CL\$|<details"), **patience)
