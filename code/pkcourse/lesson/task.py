"""A your-turn task on the notebook's current variables: what it prints, and each step's key."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from IPython.utils.capture import capture_output

from pkcourse.exercise import Mistake, listed
from pkcourse.exercise.key import Key, allowance, instruction, proportion_for_percentage, with_unit
from pkcourse.exercise.variant import Outcome
from pkcourse.lesson.turn import Given, Step, Turn
from pkcourse.lesson.words import as_option, filled, form, places_for, places_of_given, written
from pkcourse.lesson.workspace import workspace

# Slips that any task invites: one of these functions is left out of a step's solution.
FORGOTTEN = {
    "np.exp": "It looks as if a logarithm was used as it stands. Undo it with exp first.",
    "np.sqrt": "It looks as if a square root was left out.",
}
PERCENTAGE = "That looks like a percentage. Give it as a number between 0 and 1."


@dataclass(frozen=True)
class Fact:
    """A given as it is printed."""

    label: str
    name: str
    unit: str
    texts: list[str]
    is_list: bool
    rounded: Any  # the value that those texts stand for
    is_exact: bool


@dataclass(frozen=True)
class Question:
    """A step, with its right value and its words filled in."""

    step: Step
    right: Any
    ask: str
    says: str
    labels: list[str]  # one for each item of a list
    options: list[str]
    decimals: int

    def texts(self, value: Any) -> list[str]:
        """A value as a reader would give it: one text for each field."""
        if self.options:
            return [as_option(value, self.step.unit, self.options)]
        return written(np.asarray(value, dtype=float), f"z.{self.decimals}f")

    def printed(self, value: Any) -> str:
        return with_unit(listed(self.texts(value)), "" if self.options else self.step.unit)

    @property
    def instruction(self) -> str:
        """The unit and precision that it wants."""
        subject = "each" if np.size(self.right) > 1 else "your answer"
        return "" if self.options else instruction(self.step.unit, self.decimals, subject)


class Task:
    """Runs the solution at once. Slips are run only if they are needed, as some are slow."""

    def __init__(self, turn: Turn, namespace: dict[str, Any]) -> None:
        self.turn, self.namespace = turn, namespace
        with _quietly():
            variables = self.variables(turn.solution)
            self.facts = [_fact(given, variables) for given in turn.givens]
            self.rows = [filled(row, variables) for row in turn.rows]
            self.hint = filled(turn.hint, variables)
            self.questions = []
            for step in turn.steps:
                exec(turn.code(step.solution), variables)
                self.questions.append(self._question(step, variables))
            self.moral = filled(turn.moral, variables)

    @property
    def asked(self) -> list[Question]:
        return [question for question in self.questions if question.ask]

    def variables(self, code: str) -> dict[str, Any]:
        """A private copy of what `code` and the answers need, in which the givens are set."""
        source = "\n".join([self.turn.setup, code, *(step.answer for step in self.turn.steps)])
        variables = workspace(self.namespace, compile(source, "<task>", "exec"))
        exec(self.turn.setup, variables)
        return variables

    def key(self, question: Question, slips: bool = True) -> Key:
        answer = self._outcome(question, question.right)
        if not question.options:  # What is worked from the printed numbers is right too.
            drift = self.drift(question)
            reach = np.where(drift > 0, drift + 10.0**-question.decimals / 2, 0)
            answer = replace(answer, tolerance=np.maximum(answer.tolerance, reach).tolist())
        key = Key(answer, [], question.step.unit, question.decimals, question.labels)
        return replace(key, mistakes=self._slips(question, key)) if slips else key

    def drift(self, question: Question) -> np.ndarray:
        """How far from the answer one can end by working from the printed numbers."""
        right, place = _numbers(question.right), self.turn.steps.index(question.step)
        with np.errstate(all="ignore"):
            gaps = np.abs([right * 0, *(_numbers(way[place]) - right for way in self.by_hand)])
        return np.where(np.isfinite(gaps) & (gaps > 1e-12 * np.abs(right)), gaps, 0).max(axis=0)

    @cached_property
    def by_hand(self) -> list[list[Any]]:
        """Each step's result from the printed givens, in the three ways that a reader may work."""
        ways = []
        for carried in () if self.turn.kernel else ("in full", "rounded", "as printed"):
            with suppress(Exception), _quietly():  # with other inputs, a given may round to 0
                results = self.worked(self.variables(self.turn.solution), carried)
                if list(map(form, results)) == [form(it.right) for it in self.questions]:
                    ways.append(results)
        return ways

    def worked(self, variables: dict[str, Any], carried: str) -> list[Any]:
        """Work from the printed givens, carrying each answer into the next step in one way."""
        variables |= {fact.name: _copy(fact.rounded) for fact in self.facts}
        results = []
        for question in self.questions:
            step = question.step
            exec(self.turn.code(step.solution), variables)
            results.append(_copy(value := eval(step.answer, variables)))
            is_rounded = question.ask and not question.options and step.answer.isidentifier()
            if is_rounded and carried != "in full":
                kept = value if carried == "rounded" else question.right
                variables[step.answer] = _rounded(kept, question.decimals)
        return results

    def slip(self, question: Question, mistake: Mistake) -> Any:
        """Where a mistake leads."""
        code = self.turn.with_mistake(question.step, mistake)
        with _quietly():
            exec(code, variables := self.variables(code))
            return eval(question.step.answer, variables)

    def slips_to(self, question: Question, given: Any) -> list[Outcome]:
        """The slips that lead to `given`, which has another form than the answer has."""
        slips = self._outcomes(replace(question, right=given, options=[]), question.step.mistakes)
        return [slip for slip in slips if slip.matches(_numbers(given))]

    def _question(self, step: Step, variables: dict[str, Any]) -> Question:
        right = _copy(eval(step.answer, variables))
        menu = eval(step.options, variables) if isinstance(step.options, str) else step.options
        if form(right) == "True or False":
            menu = [True, False]
        elif isinstance(right, str) and len(menu) == 0:
            menu = [right]
        options = [as_option(option, step.unit) for option in menu]
        names = [filled(label, variables) for label in step.labels] or self.rows
        labels = names_for(np.size(right), names) if step.ask and np.size(right) > 1 else []
        decimals = 0 if options else places_for(right, 3)
        return Question(
            step,
            right,
            filled(step.ask, variables),
            filled(step.says, variables),
            labels,
            options,
            decimals if step.decimals is None else step.decimals,
        )

    def _outcome(self, question: Question, value: Any, name: str = "", why: str = "") -> Outcome:
        if question.options:
            return Outcome(question.texts(value)[0], 0, name, why)
        step, values = question.step, _numbers(value)
        sizes = np.where(np.isfinite(values), np.abs(values), 0)
        reach = step.relative_tolerance * sizes
        if question.ask and question.decimals == 0 and (sizes % 1 == 0).all():
            reach = np.maximum(reach, 0.5)  # a count is not right when it is out by one
        elif question.ask:
            reach = allowance(sizes, question.decimals, step.relative_tolerance)
        return Outcome(values.tolist(), np.maximum(reach, step.tolerance).tolist(), name, why)

    def _slips(self, question: Question, key: Key) -> list[Outcome]:
        """The author's slips, and then those that any task invites, where they lead elsewhere."""
        slips = self._outcomes(question, question.step.mistakes)
        if question.options:
            # Any other reasoning ends on the same button, or at the same end of a menu of doses.
            is_menu = not isinstance(question.right, str)
            ends = [question.options[0], question.options[-1]] * is_menu
            return [slip for slip in slips if slip.value not in ends]
        common = self._outcomes(question, list(_forgetting(self.turn.code(question.step.solution))))
        value, reach = np.array(key.answer.value), np.array(key.answer.tolerance)
        if key.is_proportion:
            scaled = (100 * value).tolist(), (100 * reach).tolist()
            common.append(Outcome(*scaled, "percentage for proportion", PERCENTAGE))
        elif key.unit == "%":
            common.append(proportion_for_percentage((value / 100).tolist(), (reach / 100).tolist()))
        for slip in common:
            if not any(it.matches(slip.value, slip.tolerance) for it in [key.answer, *slips]):
                slips.append(slip)
        return slips

    def _outcomes(self, question: Question, mistakes: Sequence[Mistake]) -> list[Outcome]:
        found = []
        for mistake in mistakes:
            with suppress(Exception):  # with other inputs, a slip may give no result at all
                value = self.slip(question, mistake)
                finite = question.options or np.isfinite(_numbers(value)).all()
                if finite and form(value) == form(question.right):
                    found.append(self._outcome(question, value, mistake.name, mistake.feedback))
        return found


def names_for(count: int, names: Sequence[str]) -> list[str]:
    """The author's names, unless a change of inputs has made the list longer or shorter."""
    return list(names) if len(names) == count else [f"No. {n + 1}" for n in range(count)]


def _fact(given: Given, variables: dict[str, Any]) -> Fact:
    value = rounded = _copy(variables[given.name])
    texts = written(value)
    if np.asarray(value).dtype.kind in "iuf":
        places = places_of_given(value) if given.decimals is None else given.decimals
        rounded = _rounded(value, places)
        texts = written(rounded, f"z.{places}f")
    label = filled(given.label, variables)
    is_exact = rounded is value or np.allclose(rounded, value, rtol=1e-12, atol=0)
    return Fact(label, given.name, given.unit, texts, np.ndim(value) > 0, rounded, is_exact)


def _forgetting(solution: str) -> Iterator[Mistake]:
    for function, feedback in FORGOTTEN.items():
        code = ast.unparse(ast.parse(solution))
        if f"{function}(" in code:
            yield Mistake(f"{function} forgotten", code.replace(f"{function}(", "("), feedback)


def _rounded(value: Any, places: int) -> Any:
    """Round as printing does, and keep a list a list, and a whole number whole."""
    if np.asarray(value).dtype.kind != "f":
        return value
    rounded = np.reshape([float(it) for it in written(value, f".{places}f")], np.shape(value))
    return rounded.tolist() if isinstance(value, list | tuple) else rounded[()]


def _copy(value: Any) -> Any:
    """A later step may change an array in place."""
    return value.copy() if isinstance(value, np.ndarray | list) else value


def _numbers(value: Any) -> np.ndarray:
    return np.ravel(np.asarray(value, dtype=float))


@contextmanager
def _quietly() -> Iterator[None]:
    with capture_output(), np.errstate(all="ignore"):
        yield
