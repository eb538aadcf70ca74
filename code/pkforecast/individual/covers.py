"""What a model covers: the patients and the doses that it is for."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from pkforecast.individual.covariates import TRUTH, is_missing
from pkforecast.individual.patient import Patient
from pkforecast.individual.records import Dose

Covers: TypeAlias = Mapping[str, Sequence[Any]]  # a tuple is a range, and a list gives each value
DOSING = ("dose unit", "infusion hours", "amount in 24 h", "doses in 6 h")


def tidy(covers: Covers) -> dict[str, Sequence[Any]]:
    """A checked copy, with the names of covariates in upper case."""
    example = 'covers must be like {"WGT": (30, 250), "SEX": ["F", "M"]}'
    if not isinstance(covers, Mapping):
        raise ValueError(f"{example}.")
    for name, given in covers.items():
        is_range = isinstance(given, tuple) and [isinstance(x, Real) for x in given] == [True] * 2
        if not (given[0] <= given[1] if is_range else isinstance(given, list) and given):
            raise ValueError(f"{example}: a range or a list. It has {name!r}: {given!r}.")
        if name not in DOSING and not str(name).isidentifier():
            raise ValueError(f"covers has {name!r}, which is no covariate, nor one of {DOSING}.")
    return {name if name in DOSING else name.upper(): given[:] for name, given in covers.items()}


def admit(covers: Covers, name: str, value: Any, whose: str) -> float | str:
    """The value as a formula is to see it: as `covers` lists it, or else as a number."""
    if is_missing(value):
        raise ValueError(
            f"The model needs the covariate {name}, but{whose} it is {value!r}, which "
            "stands for a missing value or is not a plain number or text. Fill it in."
        )
    covered, meaning = covers.get(name, (-np.inf, np.inf)), _meaning(value)
    if isinstance(covered, list):
        if matches := [listed for listed in covered if _meaning(listed) == meaning]:
            return matches[0]
        bound, wider = f"only {covered}", repr([*covered, value])
    elif isinstance(meaning, str):
        bound, wider = "only numbers", f"[{value!r}, ...]"
    elif covered[0] <= meaning <= covered[1]:
        return meaning
    else:
        bound, wider = "{:g} to {:g}".format(*covered), "(low, high)"
    shown = repr(value) if isinstance(value, str) else f"{value:g}"
    hint = "a file gives these in DUR" if name == "infusion hours" else "times are in hours"
    raise ValueError(
        f"{name!r} is {shown}{whose}, but the model covers {bound}. Check the record and its "
        f"units ({hint}). If the record is right and the model suits it, use "
        f"dataclasses.replace(model, covers=model.covers | {{{name!r}: {wider}}})."
    )


def check_doses(covers: Covers, patient: Patient) -> None:
    """Refuse recorded doses that the model is not for, as they are when a unit is wrong."""
    doses = [dose for dose in patient.doses if dose.amount]
    if not doses or not covers.keys() & DOSING:
        return
    starts = list({dose.time: dose for dose in doses}.values())  # two bags at once are one dose
    if patient.dose_unit and patient.dose_unit not in covers.get("dose unit", [patient.dose_unit]):
        raise ValueError(
            f"Patient {patient.id}'s doses are in {patient.dose_unit}, but the model covers doses "
            f"in {covers['dose unit'][0]}. Convert them, and change the column's heading."
        )
    found: dict[str, Any] = {
        "infusion hours": {dose.duration for dose in doses},
        "amount in 24 h": [_most_within(24, doses, [dose.amount for dose in doses])],
        "doses in 6 h": [_most_within(6, starts, [1] * len(starts))],
    }
    for name in (name for name in found if name in covers):
        for value in found[name]:
            admit(covers, name, value, f" for patient {patient.id}")


def _most_within(hours: float, doses: Sequence[Dose], sizes: Sequence[float]) -> float:
    times, totals = np.array([dose.time for dose in doses]), np.cumsum([0, *sizes])
    written = totals[times.searchsorted(times + hours - 1e-9)] - totals[:-1]
    repeats = [np.ceil(hours / (dose.steady_interval or hours)) for dose in doses]
    return max(written.max(), np.multiply(repeats, sizes).max())


def _meaning(value: Any) -> float | str:
    if isinstance(value, str):
        value = TRUTH.get(word := value.strip().casefold(), word)
    return value if isinstance(value, str) else float(value)
