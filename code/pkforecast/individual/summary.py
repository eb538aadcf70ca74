"""How a patient, or a file of them, is shown in a notebook."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, TypeAlias

from pkforecast.individual.records import Dose, Level

Patient: TypeAlias = Any  # the class itself imports this module
MAX_LINES = 12  # in each section


def summary_text(patient: Patient) -> str:
    """Say what is known about a patient, and what was skipped in reading the file."""
    lines, fixed, changing = [f"Patient {patient.id}"], [], []
    for name, value in patient.covariates.items():
        if isinstance(value, dict):
            steps = [f"{_shown(new)} from {hour:g} h" for hour, new in value.items()]
            changing.append(f"{name} {_few(steps)}")
        else:
            fixed.append(f"{name} {_shown(value)}")
    if patient.covariates:
        lines += _section(f"Covariates: {', '.join(fixed)}".rstrip(), changing)
    if names := ", ".join(patient.unclear):
        lines.append(f"A fit will ask about these, unless its model uses them: {names}")
    if patient.start:
        lines.append(f"Hour 0: {patient.start:%d %B %Y, %H:%M %Z}".strip())
    dose_times = {dose.time for dose in patient.doses}
    doses = [_dose_line(what, [*run]) for what, run in groupby(patient.doses, _describe)]
    levels = [_level_line(level, level.time in dose_times) for level in patient.levels]
    unit = f", in {patient.dose_unit}" if patient.dose_unit else ""
    lines += _section(_count(_doses(patient), "dose") + unit, doses)
    lines += _section(_count(len(patient.levels), "level"), levels)
    if patient.skipped:
        lines += ["Notes from reading the file", *(f"  {note}" for note in patient.skipped)]
    return "\n".join(lines)


def cohort_text(patients: Mapping[str, Patient]) -> str:
    """Describe many patients in a few lines."""
    doses = _count(sum(map(_doses, everyone := patients.values())), "dose")
    levels = _count(sum(len(patient.levels) for patient in everyone), "level")
    lines = [f"{_count(len(patients), 'patient')}, {doses}, {levels}"]
    lines.append(f"IDs: {_few([repr(who) for who in patients])}")
    if names := dict.fromkeys(name for patient in everyone for name in patient.covariates):
        lines.append(f"Covariates: {_few(list(names))}")
    if noted := [repr(who) for who, patient in patients.items() if patient.skipped]:
        lines.append(f"Display these to see what was skipped: {_few(noted)}")
    return "\n".join(lines)


def row_list(numbers: Sequence[int], word: str) -> str:
    """Count and name some rows of a table, as in "2 rows (lines 3, 9)"."""
    listed = _few([str(number) for number in numbers])
    return f"{_count(len(numbers), 'row')} ({word}{'s' * (len(numbers) > 1)} {listed})"


def _section(heading: str, items: list[str]) -> list[str]:
    if len(items) > MAX_LINES:
        items = [*items[: MAX_LINES - 2], f"… {len(items) - MAX_LINES + 1} more lines …", items[-1]]
    return [heading, *(f"  {item}" for item in items)]


def _dose_line(what: str, run: list[Dose]) -> str:
    times = [dose.time for dose in run]
    gap = (times[-1] - times[0]) / max(len(times) - 1, 1)
    regular = all(math.isclose(t, times[0] + i * gap, abs_tol=1e-6) for i, t in enumerate(times))
    if regular and len(times) > 2:
        return f"{what} every {gap:g} h from {times[0]:g} to {times[-1]:g} h ({len(run)} doses)"
    return f"{what} at {_few([f'{time:g}' for time in times], 15)} h"


def _describe(dose: Dose) -> str:
    text = f"amount {dose.amount:g}"  # no unit, since it may be mg or mg/kg
    text += f" infused over {dose.duration:g} h" if dose.duration else ""
    if dose.steady_interval:
        text += f" (steady state, every {dose.steady_interval:g} h)"
    if dose.reset:
        return f"body emptied, then {text}" if dose.amount else "body emptied"
    return text


def _level_line(level: Level, at_dose: bool) -> str:
    text = f"{'below ' if level.below_limit else ''}{level.value:g} mg/L at {level.time:g} h"
    side = "after" if level.after_dose else "before"
    return f"{text}, just {side} the dose" if at_dose else text


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _doses(patient: Patient) -> int:
    return sum(1 for dose in patient.doses if dose.amount or not dose.reset)


def _few(items: list[str], most: int = 6) -> str:
    return ", ".join(items if len(items) <= most else [*items[: most - 2], "…", items[-1]])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
