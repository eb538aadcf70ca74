"""Draw variants of an exercise from a seed, rejecting those that could not be marked fairly."""

import hashlib
import inspect
import json
import textwrap
from collections.abc import Container
from functools import cache
from itertools import combinations
from numbers import Real
from string import ascii_uppercase
from types import CodeType
from typing import Any

import numpy as np

from pkcourse.exercise import (
    Choice,
    Exercise,
    Function,
    Numeric,
    Question,
    Rejected,
    Rng,
    Written,
    half_up,
    require,
)
from pkcourse.exercise.key import allowance, instruction, proportion_for_percentage, with_unit
from pkcourse.exercise.variant import Outcome, Private, Public, Variant, call_at_probes

MAX_TRIES = 500
PUBLISHED = 15  # how many variants of each exercise the book shows
TRIES_TO_AVOID = 50  # after which the exercise evidently has no unpublished numbers to offer


def draw(exercise: Exercise, n: int, seed: str, *, purpose: str = "assignment") -> list[Variant]:
    """Draw ``n`` variants. The same arguments always give the same variants.

    ``purpose`` is hashed with the seed, so no assignment's seed can replay the book's variants,
    and an assignment also avoids meeting their numbers by chance. An exercise with no random
    numbers gives ``n`` variants that differ at most in the order of their options.
    """
    shown = {v.public.prompt for v in published(exercise)} if purpose == "assignment" else set()
    digest = hashlib.sha256(json.dumps([purpose, seed, exercise.id]).encode()).digest()
    rng = np.random.default_rng(int.from_bytes(digest))
    return [_draw_one(exercise, rng, shown if len(shown) > 1 else ()) for _ in range(n)]


def published(exercise: Exercise, n: int = PUBLISHED) -> list[Variant]:
    """The variants that the book shows, with their solutions."""
    return draw(exercise, n, "", purpose="practice")


def is_randomised(exercise: Exercise) -> bool:
    """Say whether variants differ in their numbers, not merely in the order of their options."""
    return len({(v.public.prompt, str(v.public.probes)) for v in published(exercise)}) > 1


def _draw_one(exercise: Exercise, rng: Rng, avoid: Container[str]) -> Variant:
    for tries in range(MAX_TRIES):
        try:
            kind, public, private = _freeze(exercise.make(rng), rng)
            require(public.prompt not in avoid or tries >= TRIES_TO_AVOID)
            _require_distinct(private)
        except Rejected as rejection:
            reason = str(rejection)
            continue
        except ValueError as error:
            raise ValueError(f"exercise {exercise.id}: {error}") from error
        return Variant(
            id=exercise.id,
            title=exercise.title,
            part=exercise.part,
            level=exercise.level,
            objective=exercise.objective,
            points=exercise.points,
            kind=kind,
            public=public,
            private=private,
        )
    raise ValueError(
        f"exercise {exercise.id}: {MAX_TRIES} draws in a row were rejected, the last because "
        f"{reason}. Widen the ranges of its numbers or tighten its tolerance."
    )


def _require_distinct(private: Private) -> None:
    """Reject a draw in which one answer could be taken for two different outcomes."""
    outcomes = [private.answer, *private.mistakes] if private.answer else []
    for first, second in combinations(outcomes, 2):
        require(
            not first.matches(second.value, slack=second.tolerance),
            f"{second.name!r} cannot be told from {first.name or 'the answer'!r}",
        )


def _freeze(question: Question, rng: Rng) -> tuple[str, Public, Private]:
    match question:
        case Numeric():
            return "numeric", *_freeze_numeric(question)
        case Choice():
            return "choice", *_freeze_choice(question, rng)
        case Function():
            return "function", *_freeze_function(question)
        case Written():
            return "written", *_freeze_written(question)
    raise ValueError(f"it must return a Numeric, Choice, Function or Written, not {question!r}")


def _freeze_numeric(question: Numeric) -> tuple[Public, Private]:
    if question.decimals not in range(5):
        raise ValueError("decimals must be 0 to 4; ask for a small probability as a percentage")

    def outcome(value: float, name: str = "", feedback: str = "") -> Outcome:
        value = _significant(value)
        tolerance = float(allowance(value, question.decimals, question.relative_tolerance))
        return Outcome(value, round(tolerance, 4), name, _one_line(feedback))

    answer = outcome(question.answer)
    mistakes = [outcome(m.value, m.name, m.feedback) for m in question.mistakes]
    if question.unit == "%":
        reach = round(0.005 + answer.tolerance / 100, 4)
        mistakes.append(proportion_for_percentage(_significant(answer.value / 100), reach))
    prompt = f"{_markdown(question.prompt)}\n\n{instruction(question.unit, question.decimals)}"
    shown = with_unit(f"{half_up(answer.value):.{question.decimals}f}", question.unit)
    solution = f"{_markdown(question.solution)}\n\nAnswer: **{shown}**."
    return (
        Public(prompt=prompt, inputs=_inputs(question.inputs), unit=question.unit),
        Private(solution=solution, answer=answer, mistakes=mistakes),
    )


def _freeze_choice(question: Choice, rng: Rng) -> tuple[Public, Private]:
    texts = [_one_line(text) for text in (question.answer, *(m.value for m in question.mistakes))]
    if not 2 <= len(texts) <= len(ascii_uppercase):
        raise ValueError("a Choice needs from 1 to 25 mistakes, which are its wrong options")
    require(len(set(texts)) == len(texts), "two options are the same")
    in_order = [_one_line(text) for text in question.order]
    if in_order and sorted(in_order) != sorted(texts):
        raise ValueError("the order of a Choice must list the answer and each wrong option once")
    options = in_order or [texts[i] for i in rng.permutation(len(texts))]
    right, *wrong = (ascii_uppercase[options.index(text)] for text in texts)
    mistakes = [
        Outcome(letter, 0, mistake.name, _one_line(mistake.feedback))
        for letter, mistake in zip(wrong, question.mistakes, strict=True)
    ]
    solution = f"{_markdown(question.solution)}\n\nAnswer: **{right}**. {texts[0]}"
    return (
        Public(prompt=_markdown(question.prompt), inputs=_inputs(question.inputs), options=options),
        Private(
            solution=solution, answer=Outcome(right), mistakes=mistakes, is_ordered=bool(in_order)
        ),
    )


def _freeze_function(question: Function) -> tuple[Public, Private]:
    if not question.probes:
        raise ValueError("a Function needs at least one probe")
    probes = [[np.asarray(argument).tolist() for argument in probe] for probe in question.probes]

    def outcome(function: Any, name: str = "", feedback: str = "") -> Outcome:
        values = [_significant(value) for value in call_at_probes(function, probes)]
        # The floor lets rounding error pass where the right value is exactly zero.
        tolerances = [_significant(question.relative_tolerance * abs(v) or 1e-9) for v in values]
        return Outcome(values, tolerances, name, _one_line(feedback))

    name, arguments = question.answer.__name__, list(inspect.signature(question.answer).parameters)
    if not name.isidentifier():
        raise ValueError("write the answer of a Function with def, since students use its name")
    prompt = (
        f"{_markdown(question.prompt)}\n\nWrite it as `{name}({', '.join(arguments)})`, "
        "returning one number and using only NumPy and SciPy."
    )
    source = _source(question.answer.__code__)
    return (
        Public(prompt=prompt, function=name, arguments=arguments, probes=probes),
        Private(
            solution=f"{_markdown(question.solution)}\n\n```python\n{source}```",
            answer=outcome(question.answer),
            mistakes=[outcome(m.value, m.name, m.feedback) for m in question.mistakes],
        ),
    )


def _freeze_written(question: Written) -> tuple[Public, Private]:
    if isinstance(question.rubric, str) or not question.rubric:
        raise ValueError("the rubric must be a list with one line for each thing to look for")
    rubric = [_one_line(line) for line in question.rubric]
    return (
        Public(prompt=_markdown(question.prompt), inputs=_inputs(question.inputs)),
        Private(solution=_markdown(question.solution), rubric=rubric),
    )


@cache
def _source(code: CodeType) -> str:
    source = textwrap.dedent(inspect.getsource(code))
    return f"import numpy as np\n\n{source}" if "np." in source else source


def _inputs(inputs: dict[str, Any]) -> dict[str, Any]:
    for name in inputs:
        if not name.isidentifier():
            raise ValueError(f"the input {name!r} needs a name that Python accepts for a variable")
    return {name: np.asarray(value).tolist() for name, value in inputs.items()}


def _significant(value: Any) -> float:
    """Round to seven digits, so that keys and pages are the same on every machine."""
    if not isinstance(np.asarray(value).tolist(), Real):
        raise ValueError(f"an answer or a mistake must come to one number, not {value!r}")
    require(np.isfinite(value), f"a value came out as {value}")
    return float(f"{float(value):.7g}")


def _markdown(text: str) -> str:
    return inspect.cleandoc(text).strip()


def _one_line(text: Any) -> str:
    return " ".join(str(text).split())
