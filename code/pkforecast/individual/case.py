"""A model applied to one patient's record: what happens when, and the concentrations that follow.

Random effects are columns. The sampler works in `z`, which is standard normal under the prior. Its
first D rows give ``eta = root @ z``, and any others are for the occasions, one after another.
"""

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual import covariates, covers, dosing, occasions, records, structures
from pkforecast.individual.covariates import Covariates, Histories
from pkforecast.individual.dosing import Event
from pkforecast.individual.formula import Formula
from pkforecast.individual.patient import Patient
from pkforecast.individual.records import Dose
from pkforecast.individual.residual import ResidualError
from pkforecast.individual.structures import Bodies, Typical

MAX_EFFECTS = 1000  # occasions, times the parameters that vary between them


class Case:
    """What is needed of a `PopulationModel` and a patient, and perhaps doses that are proposed."""

    def __init__(self, model: Any, patient: Patient) -> None:
        self.structure, self.occasions = model.structure, copy.deepcopy(model.occasions)
        self.effects, self.root = list(model.variability), np.linalg.cholesky(model.omega)
        self.varying = list(model.occasions.variability) if model.occasions else []
        self.covers, self.constant = covers.tidy(model.covers), model.constant
        listed = [value for values in self.covers.values() for value in values]
        self.typical, self.error = Formula(model.typical, listed), Formula(model.error, listed)
        self.patient, self.whose = patient, f" for patient {patient.id}"
        self.regimen: Sequence[Dose] | None = None
        self.start = patient.doses[0].time if patient.doses else 0.0  # of the first occasion

        asked = self.typical.arguments | self.error.arguments
        self.used = tuple(name for name in patient.covariates if name in asked)
        records.refuse_unclear(patient.id, patient.unclear, self.used)
        known = self._admitted(patient.covariates)
        self._follow({name: known[name] for name in self.used})

    def freeze(self) -> None:
        """Work out now all that the record can ask of the formulas, so that they may change."""
        named = {*self.patient.covariates, *self.typical.arguments, *self.error.arguments}
        if strays := sorted({*self.covers, *self.constant} - named - set(covers.DOSING)):
            raise ValueError(
                f"The model's covers or constant name {strays[0]}, which no formula uses and the "
                f"record{self.whose} lacks. Check its spelling, or add it to the record."
            )
        for hour in -np.inf, *self.changes:
            self.typical_at(hour)
            if "TAD" not in self.error.arguments:
                self._ask(self.error, covariates.at(self.histories, hour), self.whose)
        for dose in self.patient.doses:
            self._for_dose(dose)
        self.typical.freeze()
        self.error.freeze()

    def scenario(self, regimen: Sequence[Dose] | None, future: Covariates | None) -> Self:
        """The same patient under proposed doses, and covariates that take another course."""
        case = copy.copy(self)
        case.typical, case.error = self.typical.branch(), self.error.branch()
        case.regimen = None if regimen is None else records.in_time_order("regimen", regimen, Dose)
        if case.regimen == ():
            raise ValueError("regimen is empty. To stop dosing at hour t, give [pk.Dose(t, 0)].")
        if future is not None:
            case._follow(self._admitted(covariates.with_scenario(self.histories, future)))
        return case

    def typical_at(self, hour: float) -> Typical:
        hour += 1e-9  # 3 * 0.7 falls just short of 2.1
        period = bisect_right(self.changes, hour)
        if period not in self._by_period:
            self._by_period[period] = self._typical(covariates.at(self.histories, hour))
        return self._by_period[period]

    def errors(self, times: Array, after_dose: ArrayLike = False) -> list[ResidualError]:
        """The residual error of a level at each time."""
        if not callable(self.error.given):
            return [self.error.given] * times.size
        earliest = times.min(initial=np.inf)
        doses, _ = dosing.doses_in_force(self.patient.doses, self.regimen, earliest)
        given, errors = [round(dose.time, 9) for dose in doses if dose.amount], []
        for time, after in _readings(times, after_dose):
            count = (bisect_right if after else bisect_left)(given, round(time, 9))
            since = round(time - given[count - 1], 9) if count else 0.0
            known = covariates.at(self.histories, time) | {"TAD": since}
            errors.append(self._ask(self.error, known, f" at {time:g} h"))
            if not isinstance(errors[-1], ResidualError):
                raise ValueError(f"error gives {errors[-1]!r}, but must give a pk.ResidualError.")
        return errors

    def events(self, times: Array, after_dose: ArrayLike = False) -> list[Event]:
        """All that happens up to the last of `times`, at each of which there is a reading."""
        doses = [*self.patient.doses, *(self.regimen or [])]
        if self.structure == "oral" and any(dose.duration for dose in doses):
            raise ValueError('An "oral" model cannot take an infusion. Use "iv", or no duration.')
        if "F" in self.effects + self.varying and any(d.fixed_rate and d.duration for d in doses):
            raise ValueError("With a random effect on F, give infusions by duration, not by rate.")
        hours = [-np.inf, *self.changes]
        if self.occasions:
            first, every = self.occasions.number(self.start), self.occasions.every
            if self.regimen and self.occasions.number(self.regimen[0].time) < first:
                raise ValueError(f"Start the regimen at {first * every:g} h or later.")
            later = range(1, self.occasion(times.max(initial=self.start)) + 1)
            hours = sorted({*hours, *((first + n) * every for n in later)})
        last = times.max(initial=-np.inf) + 1e-9
        changes = [(t, self.typical_at(t), self.occasion(t)) for t in hours if t <= last]
        readings = _readings(times, after_dose)
        return dosing.timeline(self.patient.doses, self.regimen, self._for_dose, changes, readings)

    def occasion(self, hour: float) -> int:
        """Counted from 0 at the first recorded dose, whose occasion stands for earlier ones too."""
        if not self.occasions or hour <= self.start:
            return 0
        found = self.occasions.number(hour) - self.occasions.number(self.start)
        if found >= (most := MAX_EFFECTS // len(self.varying)):
            raise ValueError(
                f"From {self.start:g} h to {hour:g} h there are {found + 1:,} occasions, but the "
                f"limit is {most:,}. Make the occasions longer, or the time shorter."
            )
        return found

    def rows(self, occasion: int) -> range:
        """Where an occasion's effects lie in `z`. All the effects before them have acted too."""
        first = len(self.effects) + occasion * len(self.varying)
        return range(first, first + len(self.varying))

    def bodies(self, z: Array, later: Callable[[range], Array] | None = None) -> Bodies:
        """A body for each column of `z`. Rows beyond its last come from `later`, or are zero."""

        def of_occasion(n: int) -> Array:
            if (rows := self.rows(n)).stop <= len(z):
                return z[rows.start : rows.stop]
            return later(rows) if later else np.zeros((len(rows), z.shape[1]))

        path = occasions.path(self.occasions, of_occasion) if self.occasions else None
        eta = self.root.astype(z.dtype) @ z[: len(self.effects)]
        return Bodies(self.structure, self.effects, eta, self.varying, path)

    def areas(self, periods: Array, bodies: Bodies) -> Iterator[tuple[int, Array]]:
        """The number and the AUC of each period, which is a start and an end on the last axis."""
        periods = periods.reshape(-1, 2)
        opened: dict[int, Array] = {}
        for first in range(0, len(periods), 100):  # each open period holds every body's area
            events = self.events(periods[first : first + 100])
            for reading, area in dosing.walk(events, bodies, area=True):
                row, closes = divmod(reading, 2)
                if closes:
                    yield first + row, np.maximum(area - opened.pop(row), 0)
                else:
                    opened[row] = area

    def _admitted(self, recorded: Covariates) -> Histories:
        """The covariates that the model uses or covers, as its formulas are to see them."""
        histories = {}
        for name, given in recorded.items():
            if name in self.used or (name in self.covers and not covariates.is_missing(given)):
                steps = given.items() if isinstance(given, dict) else [(0.0, given)]
                histories[name] = {
                    t: covers.admit(self.covers, name, v, self.whose) for t, v in steps
                }
                if name in self.constant and len(set(histories[name].values())) > 1:
                    raise ValueError(
                        f"{name} changes{self.whose}, but in this model it marks a kind of "
                        "patient, and cannot be switched on and off. Give it one value throughout."
                    )
        return histories

    def _follow(self, histories: Histories) -> None:
        self.histories = histories
        self.changes = sorted({t for history in histories.values() for t in list(history)[1:]})
        self._by_period: dict[int, Typical] = {}

    def _ask(self, formula: Formula, values: Covariates, whose: str) -> Any:
        for name, argument in formula.arguments.items():
            if name not in values and argument.default is argument.empty:
                has = ", ".join(self.patient.covariates) or "none"
                raise ValueError(
                    f"The model needs the covariate {name}, which is missing{self.whose} (who "
                    f"has: {has}). Add or rename that column."
                )
        return formula.at(values, whose)

    def _typical(self, values: Covariates) -> Typical:
        whose = self.whose if callable(self.typical.given) else ""
        typical = self._ask(self.typical, values, whose)
        if not isinstance(typical, Mapping):
            raise ValueError(f'typical gives {typical}, not a dict like {{"CL": 5, "V": 40}}.')
        structures.choose(self.structure, typical)
        for part, names in ("variability", self.effects), ("occasions", self.varying):
            if unknown := sorted(set(names) - set(typical)):
                raise ValueError(f"{part} names {unknown}, but typical has {list(typical)}.")
        return {name: _checked(name, value, whose) for name, value in typical.items()}

    def _for_dose(self, dose: Dose) -> tuple[Typical, int]:
        """The values that give a dose its F and its lag, and its occasion."""
        typical = shared = self.typical_at(dose.time)
        if dose.covariates:
            own = self._admitted(covariates.tidy(dict(dose.covariates)))
            typical = self._typical(covariates.at({**self.histories, **own}, dose.time + 1e-9))
            differ = [n for n in typical if n not in ("F", "lag") and typical[n] != shared.get(n)]
            if differ and sum(other.time == dose.time for other in self.patient.doses) > 1:
                raise ValueError(
                    f"The doses at {dose.time:g} h{self.whose} differ in {differ[0]}, but doses "
                    "at one time can differ only in F and lag."
                )
        return typical, self.occasion(dose.time)


def periods(start: ArrayLike, end: ArrayLike) -> Array:
    """Each start beside its end, on a new last axis."""
    start = checks.finite("start", checks.column(start))
    end = checks.finite("end", checks.column(end))
    checks.common_shape("Give an end for each start.", start=start.shape, end=end.shape)
    limits = np.stack(np.broadcast_arrays(start, end), axis=-1)
    checks.require(end >= start, "end", limits[..., 1], "it cannot come before its start")
    return limits


def _checked(name: str, value: float, whose: str) -> float:
    if isinstance(value, float) and 0 < value < (5 if name == "F" else np.inf):
        return float(value)  # the usual case, in which NumPy's checks would be most of the work
    check = checks.non_negative if name in ("F", "lag") else checks.positive
    value = checks.single(label := f"Typical {name}{whose}", check(label, value))
    if name == "F" and value > 5:
        raise ValueError(f"F{whose} is {value:g}. If that is a percentage, write {value / 100:g}.")
    return value


def _readings(times: Array, after_dose: ArrayLike) -> list[tuple[float, bool]]:
    after = checks.flags("after_dose", after_dose)
    if after.shape not in ((), times.shape):
        raise ValueError("after_dose must be True, False, or one of these for each time.")
    return list(zip(times.ravel().tolist(), np.resize(after, times.size).tolist(), strict=True))
