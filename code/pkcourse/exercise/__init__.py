"""What an author writes: an exercise is a function from a random generator to a question.

Prompts, options and solutions are Markdown with ``$`` maths. Feedback is plain text, because it
is also read aloud by screen readers and written into spreadsheets.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

PARTS = {
    "primer": "Primer",
    "1": "Chapter 1",
    "2": "Chapter 2",
    "3": "Chapter 3",
    "lab1": "Lab 1",
    "lab2": "Lab 2",
    "lab3": "Lab 3",
    "lab4": "Lab 4",
    "lab5": "Lab 5",
    "lab6": "Lab 6",
}
DEFAULT_POINTS = {"easy": 1, "medium": 2, "hard": 3}

Rng = np.random.Generator
Inputs = dict[str, Any]  # a name for each number, or list of numbers, that the prompt prints


@dataclass(frozen=True)
class Mistake:
    """A likely slip: a short name, where it leads, and what to tell the student.

    ``value`` is a number in a `Numeric` question, the text of an option in a `Choice`, and a
    faulty function in a `Function` question.
    """

    name: str
    value: Any
    feedback: str


@dataclass(frozen=True, kw_only=True)
class Numeric:
    """A question answered by one number.

    The unit and precision are added to the prompt. An answer is right within one unit of the last
    decimal place or within ``relative_tolerance``, whichever is wider.
    """

    prompt: str
    answer: float
    solution: str
    inputs: Inputs = field(default_factory=dict)
    mistakes: Sequence[Mistake] = ()
    unit: str = ""
    decimals: int = 2
    relative_tolerance: float = 0.005


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A question with one right option; each wrong option is a `Mistake`.

    The options are shuffled, unless ``order`` lists them all in their natural order.
    """

    prompt: str
    answer: str
    mistakes: Sequence[Mistake]
    solution: str
    inputs: Inputs = field(default_factory=dict)
    order: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Function:
    """A request for a Python function that returns one number.

    ``answer`` is the model solution: it gives the signature, and its source is shown with the
    worked solution. Each probe is one list of arguments, in which lists stand for NumPy arrays.
    """

    prompt: str
    answer: Callable[..., Any]
    probes: Sequence[Sequence[Any]]
    solution: str
    mistakes: Sequence[Mistake] = ()
    relative_tolerance: float = 0.001


@dataclass(frozen=True, kw_only=True)
class Written:
    """A short written answer. The lines of the rubric share the points equally."""

    prompt: str
    rubric: Sequence[str]
    solution: str
    inputs: Inputs = field(default_factory=dict)


Question = Numeric | Choice | Function | Written


@dataclass(frozen=True)
class Exercise:
    """A question-making function and what the course knows about it; see `exercise`."""

    id: str
    title: str
    part: str
    level: str
    objective: str
    points: float
    make: Callable[[Rng], Question]


def exercise(
    title: str, *, part: str, level: str, objective: str, points: float | None = None
) -> Callable[[Callable[[Rng], Question]], Exercise]:
    """Turn a function of a random generator into an `Exercise`, whose id is the function's name.

    Unless ``points`` is given, an easy exercise is worth 1, a medium one 2 and a hard one 3.
    """
    if not isinstance(title, str):
        raise ValueError('write @exercise("A title", part=..., level=..., objective=...)')
    if part not in PARTS:
        raise ValueError(f"part must be one of {list(PARTS)}, not {part!r}")
    if level not in DEFAULT_POINTS:
        raise ValueError(f"level must be one of {list(DEFAULT_POINTS)}, not {level!r}")
    worth = DEFAULT_POINTS[level] if points is None else points
    if not 0 < worth < np.inf:
        raise ValueError(f"points must be a positive number, not {points!r}")
    return lambda make: Exercise(make.__name__, title, part, level, objective, worth, make)


class Rejected(Exception):
    """These numbers make a poor question, so others are to be drawn."""


def require(condition: Any, reason: str = "a require(...) was not met") -> None:
    """Draw new numbers unless ``condition`` holds."""
    if not condition:
        raise Rejected(reason)


def pick(rng: Rng, low: float, high: float, step: float = 1) -> Any:
    """Draw one of ``low, low + step, ..., high``, already rounded so that it prints exactly.

    >>> pick(np.random.default_rng(1), 0.1, 0.5, 0.1)
    0.3
    """
    if step <= 0 or high < low:
        raise ValueError(f"pick needs low <= high and step > 0, not {low}, {high} and {step}")
    steps = int((high - low) / step + 1e-9)
    return tidy(low + step * int(rng.integers(steps + 1)))


def tidy(value: Any) -> Any:
    """Drop floating-point dust, and the ``.0`` of a whole number, from a number to be printed.

    >>> tidy(0.1 + 0.2), tidy(4.0)
    (0.3, 4)
    """
    rounded = round(float(value), 10)
    return int(rounded) if rounded.is_integer() else rounded


def half_up(value: Any) -> Any:
    """Nudge a number to be printed, so that a half rounds away from zero, as it does by hand.

    >>> f"{3.125:.2f}", f"{half_up(3.125):.2f}", f"{half_up(-0.475):.2f}"
    ('3.12', '3.13', '-0.48')
    """
    return value * (1 + 1e-12) if isinstance(value, float) else value


def listed(values: Any, spec: str = "") -> str:
    """Write numbers as a sentence would.

    >>> listed([4, 6, 8]), listed([0.25, 0.75], ".1%")
    ('4, 6 and 8', '25.0% and 75.0%')
    """
    *rest, last = (format(half_up(value) if spec else value, spec) for value in values)
    return f"{', '.join(rest)} and {last}" if rest else last
