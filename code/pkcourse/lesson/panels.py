"""The notice and a task as notebook outputs: HTML, which needs no widgets."""

import re
from html import escape

from pkcourse.exercise import listed
from pkcourse.exercise.judge import Verdict
from pkcourse.exercise.key import with_unit
from pkcourse.lesson.task import Fact, Task, names_for

BLUE, GREEN, AMBER = "#0072B2", "#009E73", "#E69F00"
COLOURS = {"correct": GREEN, "blank": BLUE}
ROUNDING = "We worked from unrounded numbers, so your last digits may differ a little from ours."


def notice(changes: list[str]) -> dict[str, str]:
    text = (
        f"You have changed {listed(changes)}. The figures and tables follow your inputs as you "
        "run the cells below, but the text and captions still describe the original case."
    )
    return {"text/plain": text, "text/html": _line(text, BLUE)}


def turn(task: Task | None, verdicts: list[Verdict]) -> dict[str, str]:
    """The verdicts, the questions with their givens, and the hint and the solution, folded."""
    html = "".join(_line(it.feedback, COLOURS.get(it.status, AMBER)) for it in verdicts)
    if task:
        asked = (f"<li>{inline(f'`{it.step.answer}`: {it.ask}')}</li>" for it in task.asked)
        html += f"<ol>{''.join(asked)}</ol>{givens(task, python=True)}{folds(task, python=True)}"
    return {
        "text/plain": "\n".join(verdict.feedback for verdict in verdicts),
        "text/html": f'<div class="pk-turn">{html}</div>',
    }


def givens(task: Task, python: bool) -> str:
    """Single numbers as a list, and lists of one length as the columns of a table."""

    def label(fact: Fact, unit: str = "") -> str:
        return inline(fact.label + f" ({unit})" * bool(unit) + f", `{fact.name}`" * python)

    singles = "".join(
        f"<li><span>{label(fact)}:</span> <b>{escape(with_unit(fact.texts[0], fact.unit))}</b></li>"
        for fact in task.facts
        if not fact.is_list
    )
    html = f'<ul class="pk-givens">{singles}</ul>' * bool(singles)
    lists = [fact for fact in task.facts if fact.is_list]
    for length in dict.fromkeys(len(fact.texts) for fact in lists):
        columns = [fact for fact in lists if len(fact.texts) == length]
        heads = "".join(f'<th scope="col">{label(fact, fact.unit)}</th>' for fact in columns)
        rows = "".join(
            f'<tr><th scope="row">{escape(name)}</th>'
            f"{''.join(f'<td>{escape(fact.texts[row])}</td>' for fact in columns)}</tr>"
            for row, name in enumerate(names_for(length, task.rows))
        )
        html += f"<table><thead><tr><td></td>{heads}</tr></thead><tbody>{rows}</tbody></table>"
    return html


def folds(task: Task, python: bool) -> str:
    """The hint, and the solution: each answer, and then its working in words."""
    hint = f"{task.hint} {task.turn.python_hint}" if python else task.hint
    answers = "".join(
        f"<li><b>{escape(_sentence(it.printed(it.right)))}</b> {inline(it.says)}</li>"
        for it in task.asked
    )
    code = f"<pre>{escape(task.turn.solution)}</pre>" * python
    moral = f"<p>{inline(task.moral)}</p>" * bool(task.moral)
    rounding = f"<p>{ROUNDING}</p>" * (not python and not all(it.is_exact for it in task.facts))
    solution = f"<ol>{answers}</ol>{rounding}{code}{moral}"
    return _fold("Hint", f"<p>{inline(hint.strip())}</p>") + _fold("Solution", solution)


def inline(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _line(text: str, colour: str) -> str:
    style = f"border-left: 4px solid {colour}; padding: 0.2em 0.7em; margin: 0 0 0.4em"
    return f'<p style="{style}">{inline(text)}</p>'


def _fold(title: str, body: str) -> str:
    return f'<details class="pk-solution"><summary>{title}</summary><div>{body}</div></details>'
