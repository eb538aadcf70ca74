"""The entries of a patient's record: doses and measured levels."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pkforecast._support import checks
from pkforecast._support.checks import Array


@dataclass(frozen=True, slots=True)
class Dose:
    """A dose of `amount` mg, started at `time` h and infused over `duration` h (0: all at once).

    With `steady_interval`, the dose has been given every so many hours for ever, up to and
    including this one. From its own time on it supersedes all earlier doses, as SS=1 does in
    NONMEM. With `reset`, the body is emptied first. With `fixed_rate`, a model's bioavailability
    scales the infusion's length and not its rate, as it does for NONMEM's RATE. `covariates` are
    pairs such as ``("LAGT", 2)`` that set this dose's lag and bioavailability, and no other's.
    """

    time: float
    amount: float
    duration: float = 0.0
    steady_interval: float | None = None
    reset: bool = False
    fixed_rate: bool = False
    covariates: tuple[tuple[str, float | str], ...] = ()

    def __post_init__(self) -> None:
        _store(self, "time", checks.finite)
        _store(self, "amount", checks.non_negative)
        _store(self, "duration", checks.non_negative)
        _store_flags(self, "reset", "fixed_rate")
        if self.steady_interval is not None:
            _store(self, "steady_interval", checks.positive)
            if self.duration > self.steady_interval:
                raise ValueError(
                    f"A steady-state infusion of {self.duration:g} h cannot be repeated every "
                    f"{self.steady_interval:g} h. For a continuous infusion, make the two equal."
                )


@dataclass(frozen=True, slots=True)
class Level:
    """A concentration of `value` mg/L, measured at `time` h.

    With `below_limit`, all that is known is that the measurement was less than `value`. A dose at
    the very same time is counted only with `after_dose`; otherwise the level is a trough. `line`
    is the level's place in its file, for messages.
    """

    time: float
    value: float
    below_limit: bool = False
    after_dose: bool = False
    line: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        _store(self, "time", checks.finite)
        _store(self, "value", checks.finite)
        _store_flags(self, "below_limit", "after_dose")


def in_time_order(name: str, records: Iterable, kind: type) -> tuple:
    """Check that `records` are all of one kind and sort them, keeping the order of ties."""
    listed = list(records) if isinstance(records, Iterable) else None
    if listed is None or not all(isinstance(record, kind) for record in listed):
        raise ValueError(f"{name} must be a list such as [pk.{kind.__name__}(0, 30)].")
    return tuple(sorted(listed, key=lambda record: record.time))


def refuse_unclear(who: str, unclear: Mapping[str, str], used: Collection[str]) -> None:
    """Ask, in one message, about every column that may matter and that the model leaves out."""
    if names := [name for name in unclear if name not in used]:
        raise ValueError(
            f"Patient {who} cannot be fitted yet. The model does not use these columns of the "
            "file, and they may change what a dose or a level means.\n"
            + "".join(f"- {name} {unclear[name]}\n" for name in names)
            + "Add your choice to read_patients(...); keep also takes a list of values. If none of "
            f"these columns matters, and every row counts as written, add ignore={names}."
        )


def _store(record: Dose | Level, name: str, check: Callable[[str, ArrayLike], Array]) -> None:
    value = getattr(record, name)
    # A file has thousands of plain values, for which NumPy's checks would be most of the work.
    if type(value) is float and (0 < value < np.inf or (value == 0 and check != checks.positive)):
        return
    label = f"The {type(record).__name__.lower()}'s {name}"
    object.__setattr__(record, name, checks.single(label, check(label, value)))


def _store_flags(record: Dose | Level, *names: str) -> None:
    for name in names:
        if type(value := getattr(record, name)) is not bool:
            object.__setattr__(record, name, bool(checks.flags(name, value)))
