"""One drawn version of an exercise, as plain data that survives a trip through JSON."""

from dataclasses import asdict, dataclass, field, replace
from string import ascii_uppercase
from typing import Any

import numpy as np


@dataclass(frozen=True, kw_only=True)
class Public:
    """All that a student may see before answering."""

    prompt: str  # Markdown with $ maths; it states every input, the unit and the precision
    inputs: dict[str, Any] = field(default_factory=dict)  # Python name -> number or list
    unit: str = ""
    options: list[str] = field(default_factory=list)  # Markdown; lettered A, B, C in this order
    function: str = ""  # the name of the function to write
    arguments: list[str] = field(default_factory=list)
    probes: list[list[Any]] = field(default_factory=list)  # positional; lists stand for arrays

    @property
    def signature(self) -> str:
        return f"{self.function}({', '.join(self.arguments)})"

    @property
    def lettered_options(self) -> dict[str, str]:
        return dict(zip(ascii_uppercase, self.options, strict=False))


@dataclass(frozen=True)
class Outcome:
    """An answer that the key recognises: the right one, or where a named mistake leads.

    ``value`` is a number, an option's letter, or a function's values at the probes.
    ``tolerance`` is absolute and has the same form (0 for a letter).
    """

    value: Any
    tolerance: Any = 0
    name: str = ""
    feedback: str = ""

    def matches(self, given: Any, slack: Any = 0) -> bool:
        """Say whether ``given`` is this outcome, after widening the tolerance by ``slack``."""
        if isinstance(self.value, str):
            return given == self.value
        return bool(replace(self, tolerance=np.add(self.tolerance, slack)).each(given).all())

    def each(self, given: Any) -> np.ndarray:
        """Say of each number in ``given`` whether it is within the tolerance of this one's."""
        with np.errstate(all="ignore"):
            distance = np.abs(np.subtract(given, self.value, dtype=float))
            # The last factor keeps an answer on the very edge from failing by binary rounding.
            return np.equal(given, self.value) | (distance <= np.multiply(self.tolerance, 1 + 1e-9))


@dataclass(frozen=True, kw_only=True)
class Private:
    """All that marking needs."""

    solution: str  # Markdown with $ maths
    answer: Outcome | None = None  # None for a written answer
    mistakes: list[Outcome] = field(default_factory=list)
    rubric: list[str] = field(default_factory=list)  # its lines share the points equally
    is_ordered: bool = False  # the options have a natural order, which a quiz is to keep


@dataclass(frozen=True, kw_only=True)
class Variant:
    """An exercise with its numbers drawn."""

    id: str
    title: str
    part: str
    level: str
    objective: str
    points: float
    kind: str  # "numeric", "choice", "function" or "written"
    public: Public
    private: Private

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Variant":
        stored = data["private"]
        private = Private(
            solution=stored["solution"],
            answer=Outcome(**stored["answer"]) if stored["answer"] else None,
            mistakes=[Outcome(**mistake) for mistake in stored["mistakes"]],
            rubric=stored["rubric"],
            is_ordered=stored.get("is_ordered", False),
        )
        parts: dict[str, Any] = {"public": Public(**data["public"]), "private": private}
        return cls(**(data | parts))


def call_at_probes(function: Any, probes: list[list[Any]]) -> list[Any]:
    """Call ``function`` once for each probe, giving it a fresh array for each list."""
    return [
        function(*(np.array(x, dtype=float) if isinstance(x, list) else x for x in probe))
        for probe in probes
    ]
