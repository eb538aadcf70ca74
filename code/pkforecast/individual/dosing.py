"""A regimen is any list of doses, and their concentrations add up (Section P.3)."""

# Between two events a structure knows, in closed form, what becomes of the drug. So one walk along
# the record serves every time that is asked for, and every set of parameters at once.

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual.records import Dose
from pkforecast.individual.structures import Bodies, Phases, Typical

MAX_REPEATS = 100_000

# The order of events at one time. A dose with a lag was taken earlier, so it counts at once.
CHANGE, LAGGED_DOSE, TROUGH, DOSE, AFTER_DOSE = range(5)


class Event(NamedTuple):
    """Something that happens at `time`. Only the fields that apply are filled."""

    time: float
    order: int
    occasion: int = 0  # the one that begins, or in which the dose was given
    typical: Typical | None = None  # the parameters change
    restart: Dose | None = None  # the body is emptied, or brought to this dose's steady state
    bolus: float = 0.0
    infusion: float = 0.0  # one of so many mg/h starts or, if negative, stops
    reading: int | None = None  # the concentration is wanted, as answer number so-and-so


def regimen(
    amount: float, *, start: float, every: float, count: int, duration: float = 0.0
) -> list[Dose]:
    """Write out `count` doses of `amount` mg, one `every` so many hours from hour `start`.

    Each is infused over `duration` hours (0: all at once). Join regimens with ``+``.

    >>> [dose.time for dose in regimen(4, start=12, every=12, count=3)]
    [12.0, 24.0, 36.0]
    """
    first = checks.single("start", checks.finite("start", start))
    gap = checks.single("every", checks.positive("every", every))
    if count not in range(1, MAX_REPEATS + 1):
        raise ValueError(f"count is {count}; give a whole number from 1 to {MAX_REPEATS:,}.")
    return [Dose(first + i * gap, amount, duration) for i in range(int(count))]


def walk(
    events: Sequence[Event], bodies: Bodies, area: bool = False
) -> Iterator[tuple[int, Array]]:
    """Yield each reading's number with the concentration then or, with `area`, the AUC so far."""
    body, now = bodies.build(events[0].typical or {}), events[0].time
    running: list[tuple[float, int]] = []
    # An AUC follows from the drug that has left: what was given, less what is still held.
    earlier_auc: Array | float = 0.0
    given: Array | float = 0.0
    for event in events[1:] if area else _felt(events[1:]):
        if event.time > now:
            rate = sum(infusion * bodies.on(n, "F") for infusion, n in running)
            body.wait(round(event.time - now, 11), rate)  # equal steps then share their work
            given, now = given + rate * (event.time - now), event.time
        if event.reading is not None:
            found = earlier_auc + body.area(given - body.held()) if area else body.concentration()
            yield event.reading, found
        elif event.bolus:
            body.give(amount := event.bolus * bodies.on(event.occasion, "F"))
            given = given + amount
        elif event.infusion > 0:
            running.append((event.infusion, event.occasion))
        elif event.infusion < 0:
            running.remove((-event.infusion, event.occasion))
        elif event.restart or event.typical:
            if area:
                earlier_auc = earlier_auc + body.area(given - body.held())
            if event.restart:
                _restart(body, event.restart, now, bodies.on(event.occasion, "F"))
            elif event.typical:
                body, before = bodies.build(event.typical, event.occasion), body
                body.take_over(before)
                body.gut = before.gut
            given = body.held() if area else 0


def concentrations(events: Sequence[Event], bodies: Bodies) -> Array:
    """The true concentration at each reading (row), in each of the bodies (column)."""
    found = np.empty((sum(event.reading is not None for event in events), bodies.count))
    for row, true in walk(events, bodies):
        found[row] = true
    return found


def timeline(
    recorded: Sequence[Dose],
    proposed: Sequence[Dose] | None,
    for_dose: Callable[[Dose], tuple[Typical, int]],
    changes: Sequence[tuple[float, Typical, int]],
    readings: Sequence[tuple[float, bool]],
) -> list[Event]:
    """Doses, `changes` (time, typical values, occasion) and readings (time, after_dose), in order.

    Proposed doses replace the recorded ones from their first on, and stop a running infusion.
    """
    if not readings:
        return [Event(0, CHANGE, 0, changes[0][1])]
    first, last = min(readings)[0], max(readings)[0]
    doses, handover = doses_in_force(recorded, proposed, first)
    events: list[Event] = []
    superseded = math.inf
    for dose in reversed([dose for dose in doses if dose.time <= last + 1]):
        cut = handover if dose.time < handover else math.inf
        events += reversed(_arrivals(dose, *for_dose(dose), cut, superseded))
        if dose.steady_interval or dose.reset:
            superseded = dose.time
    events.reverse()
    events += [Event(t, CHANGE, n, typical) for t, typical, n in changes if t > -math.inf]
    events += [
        Event(t, AFTER_DOSE if after else TROUGH, reading=i)
        for i, (t, after) in enumerate(readings)
    ]
    # Rounding makes a tie of 3 * 0.7 and 2.1, which differ in floating point.
    events.sort(key=lambda event: (round(event.time, 9), event.order))
    while events[-1].reading is None:
        events.pop()
    return [Event(events[0].time, CHANGE, 0, changes[0][1]), *events]


def doses_in_force(
    recorded: Sequence[Dose], proposed: Sequence[Dose] | None, first: float
) -> tuple[Sequence[Dose], float]:
    """The doses that matter from hour `first` on, and the hour when the proposal takes over."""
    start = proposed[0].time if proposed else math.inf
    kept = [dose for dose in reach_back(recorded, start) if round(dose.time - start, 9) < 0]
    return reach_back([*kept, *(proposed or [])], first), start


def _felt(events: Sequence[Event]) -> list[Event]:
    """Without the changes that no reading feels, because a restart comes first."""
    kept, wanted = [], math.inf
    for event in reversed(events):
        if event.restart or event.reading is not None:
            wanted = 1 if event.restart else math.inf  # a restart needs only the change in force
        if not event.typical or (wanted := wanted - 1) >= 0:
            kept.append(event)
    return kept[::-1]


def reach_back(doses: Sequence[Dose], time: float) -> Sequence[Dose]:
    """If the record opens at steady state, write out its doses, from the last before `time`."""
    if not doses or not doses[0].steady_interval or time > doses[0].time + 1e-9:
        return doses
    dose, interval = doses[0], doses[0].steady_interval
    count = int(round((dose.time - time) / interval, 6)) + 1
    if count > MAX_REPEATS:
        raise ValueError(f"Hour {time:g} is over {MAX_REPEATS:,} doses before the record starts.")
    return [*(replace(dose, time=dose.time - i * interval) for i in range(count, 0, -1)), *doses]


def _arrivals(dose: Dose, typical: Typical, n: int, cut: float, superseded: float) -> list[Event]:
    """What a dose on occasion `n` brings, until the pump is `cut` or a restart supersedes it."""
    share, lag = typical.get("F", 1.0), typical.get("lag", 0.0)
    amount, interval = dose.amount * share, dose.steady_interval
    duration = dose.duration * share if dose.fixed_rate else dose.duration
    duration *= duration > 1e-6  # anything shorter would be lost in rounding, and is a bolus
    if interval and (lag >= interval or duration > interval):
        raise ValueError(
            f"The steady-state dose at {dose.time:g} h is repeated every {interval:g} h, but the "
            "model makes its lag or its infusion longer than that. Write out the doses instead."
        )
    start, events = dose.time + lag, []
    spells = [(start, start + duration)]
    if interval:  # the dose before this one, which may still be running in
        before = Dose(start - interval, amount, duration, interval)
        events.append(Event(dose.time, DOSE, n, restart=before))
        spells.append((dose.time, before.time + duration))
    elif dose.reset:
        events.append(Event(dose.time, DOSE, restart=Dose(dose.time, 0)))
    if not duration and start <= superseded:
        events.append(Event(start, LAGGED_DOSE if lag else DOSE, n, bolus=amount))
    for begin, end in spells if duration else []:
        if begin < (end := min(end, cut + lag, superseded)):
            rate = amount / duration
            events += [Event(begin, DOSE, n, infusion=rate), Event(end, DOSE, n, infusion=-rate)]
    return events


def _restart(body: Phases, last: Dose, now: float, share: Array | float) -> None:
    """Empty the body, and then give it all the doses of a steady state up to the `last`."""

    def follow_one_dose(hours: float) -> None:
        if last.duration:
            body.wait(min(hours, last.duration), share * last.amount / last.duration)
        else:
            body.give(share * last.amount)
        body.wait(max(hours - last.duration, 0))

    body.empty()
    if last.steady_interval:
        follow_one_dose(last.steady_interval)
        body.accumulate(last.steady_interval)
        follow_one_dose(now - last.time)
