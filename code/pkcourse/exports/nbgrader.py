"""An nbgrader source notebook.

nbgrader restores locked cells from its master copy, so the whole class gets one version.
"""

import ast
import textwrap
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pkcourse.assignments.notebook import counted
from pkcourse.exercise.variant import Outcome, Variant
from pkcourse.exports import slips
from pkcourse.exports.format import Format, Marking, Questions

INTRODUCTION = """\
# {name}

Run the first cell, then answer each question in the cell provided. The cell after an answer
checks only its form: whether it is right is tested after you hand in.
You need only NumPy (already imported as `np`), SciPy and matplotlib."""

# The notebook runs where the course is not installed, so it carries its own few checks.
SETUP = '''\
import warnings
from types import SimpleNamespace

import numpy as np


def _number(given):
    given = np.squeeze(given)
    assert given.shape == () and given.dtype.kind in "iuf", "Give one number, written like 12.5."
    return float(given)


def _letter(given, letters):
    letter = str(given).strip().strip("().").upper()
    assert letter in list(letters), f"Give one of the letters {', '.join(letters)}, in quotes."
    return letter


def _values(function, probes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # nbgrader gives no marks to a test that prints a warning
        return [
            _number(function(*(np.array(x, float) if isinstance(x, list) else x for x in probe)))
            for probe in probes
        ]


def _mark(given, right, mistakes, bounds):
    def matches(value, tolerance):
        if isinstance(value, str):
            return given == value
        return np.all(np.abs(np.subtract(given, value)) <= np.multiply(tolerance, 1 + 1e-9))

    feedback = [text for value, tolerance, text in mistakes if matches(value, tolerance)]
    if given in bounds:  # all kinds of mistake end up there
        feedback = []
    assert matches(*right), " ".join(feedback) or "That is not right."'''

SOLUTION = "### BEGIN SOLUTION\n{}\n### END SOLUTION"


def write(name: str, questions: Questions) -> bytes:
    cells = [
        _cell(new_markdown_cell, "introduction", INTRODUCTION.format(name=name)),
        _cell(new_code_cell, "setup", SETUP),
    ]
    for number, (variant,) in questions.items():
        cells += _question_cells(number, variant)
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel})).encode()


def read(content: bytes) -> list[list[Marking]]:
    cells = nbformat.reads(content.decode(), 4).cells
    return [[_marking(cell)] for cell in cells if cell.metadata.nbgrader.grade]


def accepts(variant: Variant) -> tuple[Any, Any] | None:
    answer = variant.private.answer
    return None if answer is None else (answer.value, answer.tolerance)


def _marking(cell: Any) -> Marking:
    if cell.cell_type == "markdown":
        return Marking(cell.metadata.nbgrader.points, None)
    call: Any = ast.parse(cell.source).body[-1]
    return Marking(cell.metadata.nbgrader.points, ast.literal_eval(call.value.args[1]))


def _question_cells(number: int, variant: Variant) -> list[Any]:
    public, private, label = variant.public, variant.private, f"q{number}"
    options = [f"**{letter}.** {text}" for letter, text in public.lettered_options.items()]
    heading = f"## Question {number}. {variant.title} ({counted(variant.points, 'point')})"
    text = "\n\n".join([heading, public.prompt, *options])
    cells = [_cell(new_markdown_cell, f"{label}-prompt", text)]
    if public.inputs:
        inputs = "".join(f"    {name}={_literal(x)},\n" for name, x in public.inputs.items())
        source = f"{label} = SimpleNamespace(\n{inputs})"
        cells.append(_cell(new_code_cell, f"{label}-inputs", source))
    if private.answer is None:
        # nbgrader replaces the whole of this cell with "YOUR ANSWER HERE".
        rubric = "\n".join(f"- {line}" for line in private.rubric)
        model = f"{private.solution}\n\nThese share the points equally:\n\n{rubric}"
        return [*cells, _cell(new_markdown_cell, f"{label}-answer", model, variant.points, True)]
    answer, given = _answer_and_reading(number, variant, private.answer)
    named = slips.telling(variant)
    mistakes = "".join(f"    {(m.value, m.tolerance, m.feedback)!r},\n" for m in named)
    test = (
        f"_given = {given}\n### BEGIN HIDDEN TESTS\n"
        f"_mark(_given, {accepts(variant)!r}, [\n{mistakes}], {slips.bounds(variant)})\n"
        "### END HIDDEN TESTS"
    )
    return [
        *cells,
        _cell(new_code_cell, f"{label}-answer", answer, solution=True),
        _cell(new_code_cell, f"{label}-test", test, variant.points),
    ]


def _answer_and_reading(number: int, variant: Variant, right: Outcome) -> tuple[str, str]:
    """The model answer's cell, and the expression by which a test reads a student's answer."""
    public, name = variant.public, f"answer_{number}"
    if variant.kind == "function":
        body = textwrap.indent(SOLUTION.format(_function_body(variant)), "    ")
        return f"def {public.signature}:\n{body}", f"_values({public.function}, {public.probes!r})"
    solution = SOLUTION.format(f"{name} = {right.value!r}")
    if variant.kind == "choice":
        letters = "".join(public.lettered_options)
        ask = f'# Set {name} to one letter, in quotes: {name} = "..."'
        return f"{ask}\n{solution}", f"_letter({name}, {letters!r})"
    unit = f", in {public.unit}" if public.unit else ""
    return f"# Set {name} to a number or a calculation{unit}.\n{solution}", f"_number({name})"


def _function_body(variant: Variant) -> str:
    """The imports and body of the function with which the worked solution ends."""
    source = variant.private.solution.rpartition("```python\n")[2].removesuffix("```")
    statements: list[Any] = ast.parse(source).body
    return "\n".join(map(ast.unparse, [*statements[:-1], *statements[-1].body]))


def _literal(value: Any) -> str:
    return f"np.array({value}, float)" if isinstance(value, list) else repr(value)


def _cell(new: Any, label: str, source: str, points: float = 0, solution: bool = False) -> Any:
    settings = {
        "schema_version": 3,
        "grade_id": label,
        "grade": bool(points),
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    if points:
        settings["points"] = points
    return new(source, id=label, metadata={"nbgrader": settings})


FORMAT = Format(
    name="nbgrader",
    path="{name}-nbgrader.ipynb",
    versions=lambda pool: pool[:1],
    write=write,
    read=read,
    accepts=accepts,
    cannot_mark=(),
    advice=lambda name, questions: [
        "Note:      with nbgrader every student gets the same numbers.",
        f"Next:      copy it to source/{name}/{name}.ipynb in your nbgrader course.",
    ],
)
