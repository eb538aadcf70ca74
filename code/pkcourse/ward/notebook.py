"""The game in a notebook: the chart on each morning, and the ending after the fifth."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from textwrap import fill
from typing import Any

import numpy as np
from IPython.display import display

import pkforecast as pk
from pkcourse.lesson import InputError
from pkcourse.ward import ending
from pkcourse.ward.bedside import HiddenPatient
from pkcourse.ward.orders import DAYS, INTERVALS, Order, Orders, as_order
from pkcourse.ward.strategies import Loss, Protocol
from pkforecast._support.tables import Table

LEAST, MOST = 100, 2500  # mg in one dose


def play(
    patient: HiddenPatient, doses: Orders, samples: Sequence[float], protocol: Protocol | Loss
) -> pk.Patient:
    """Print the chart after the days dosed so far and return it; after five, reveal the truth.

    A day's entry in `doses` is mg every 12 h, or a pair such as ``(750, 24)``; 0 holds the dose.
    A loss may stand for the `protocol`, whose other rules are then the lab's. Nothing is kept
    between calls, so a cell that plays can be run again, or after a restart.
    """
    orders, hours = read_orders(doses), _hours(samples)
    show_chart(patient, orders, hours)
    if len(orders) < DAYS:
        print(f"It is the morning of day {len(orders) + 1}. Add its order.")
        return patient.record(orders, hours)
    if not isinstance(protocol, Protocol):
        protocol = Protocol(np.arange(0, MOST + 1, 250.0), 25, protocol, aim=500, trough=15)
    print(f"\n{fill(ending.truth(patient))}")
    ending.show_truth(patient, orders, hours, protocol)
    for number, day in enumerate(ending.review(patient, orders, protocol), 1):
        print(fill(f"Day {number}: {day}", subsequent_indent="  "))
    print("Day 1 includes the loading dose, and is not scored.")
    display(ending.scoreboard(patient, orders, hours, protocol))
    return patient.record(orders, hours)


def show_chart(patient: HiddenPatient, orders: Orders, samples: Sequence[float] = ()) -> None:
    """Show what the ward knows on the morning after these days' orders."""
    days = min(len(orders) + 1, DAYS)
    print(f"{patient!r}; loading dose {patient.loading:g} mg")
    columns = {
        "Day": range(1, days + 1),
        "Creatinine (mg/dL)": patient.creatinine[:days],
        "CRCL (mL/min)": patient.crcl[:days],
        "Order": [*(str(as_order(order)) for order in orders), "To decide"][:days],
    }
    display(table(columns, ["d", ".1f", ".0f", ""]))
    for level in patient.record(orders, samples).levels:
        value = f"below {level.value:g}" if level.below_limit else f"{level.value:.1f}"
        print(f"Level at {level.time:g} h: {value} mg/L")


def table(columns: Mapping[str, Iterable[Any]], formats: str | Sequence[str]) -> Table:
    """A `pk.table` whose column "Order" is aligned as text, though orders start with a number."""
    made = pk.table(columns, formats)
    sides = zip(columns, made.alignments, strict=True)
    return replace(made, alignments=["left" if name == "Order" else side for name, side in sides])


def read_orders(doses: Any) -> list[Order]:
    """A player's list as orders, or a sentence that says what is wrong with it."""
    if isinstance(doses, tuple) and len(doses) == 2 and doses[1] in INTERVALS:
        raise InputError(f"Put the orders in square brackets, one for each day: [{doses}].")
    entries = _listed(doses)
    if len(entries) > DAYS:
        raise InputError(f"There are {len(entries)} orders, but the course lasts {DAYS} days.")
    for day, entry in enumerate(entries, 1):
        if not _possible(*(entry if isinstance(entry, tuple | list) else [entry])):
            raise InputError(
                f"Day {day}'s order is {entry!r}. Give the mg every 12 h as a plain number from "
                f"{LEAST} to {MOST}, or 0 to hold, or a pair such as (750, 24), with an interval "
                "of 8, 12 or 24 h."
            )
    return [Order(amount, int(every)) for amount, every in map(as_order, entries)]


def _possible(amount: Any = None, every: Any = 12, *surplus: Any) -> bool:
    numbers = _between(amount, MOST) and _between(every, 24)
    return numbers and not surplus and not 0 < amount < LEAST and every in INTERVALS


def _hours(samples: Any) -> list[float]:
    if not all(_between(hour, 24 * DAYS) for hour in _listed(samples)):
        raise InputError(
            f"Give each sample's hour, from 0 to {24 * DAYS}, as plain numbers in a list, "
            f"not {samples!r}."
        )
    return _listed(samples)


def _listed(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray):
        values = values.tolist()
    return list(values) if isinstance(values, list | tuple | range) else [values]


def _between(value: Any, most: float) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= most
