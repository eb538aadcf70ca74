"""What is known about one patient: doses, measured levels and covariates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual import covariates, summary
from pkforecast.individual.covariates import Covariates
from pkforecast.individual.dosing import reach_back
from pkforecast.individual.records import Dose, Level, in_time_order


@dataclass(frozen=True, repr=False)
class Patient:
    """One patient's record. Doses and levels are kept in order of time.

    Parameters
    ----------
    id : str
    doses : sequence of Dose
    levels : sequence of Level
    covariates : dict
        For example ``{"WGT": 80, "CRCL": {0: 100, 40: 70}}``. One that changes is a dict from
        hour to value: each value holds until the next, the last for ever, and the first for all
        earlier times too. Names are stored in upper case.
    skipped : sequence of str
        Sentences that say what was left out when the file was read.
    start : datetime, optional
        The date and time of hour 0, if the file had dates.
    unclear : dict
        Columns of the file that tell doses or levels apart, and how. A model must use them.
    dose_unit : str, optional
        Such as "mg" or "mg/kg", if the file said so.
    unitless : sequence of str
        Those of the file's columns AMT and TIME that gave no unit. A fit warns if one is in doubt.

    Examples
    --------
    >>> infant = Patient("A7", [Dose(0, 30)], [Level(55, 27.9), Level(2, 20.4)], {"wgt": 1.6})
    >>> print(infant.times, infant.values, infant.covariates)
    [ 2. 55.] [20.4 27.9] {'WGT': 1.6}
    >>> print(infant.first_levels(1).values)
    [20.4]
    """

    id: str
    doses: Sequence[Dose]
    levels: Sequence[Level] = ()
    covariates: Covariates = field(default_factory=dict)
    skipped: Sequence[str] = ()
    start: datetime | None = None
    unclear: Mapping[str, str] = field(default_factory=dict)
    dose_unit: str | None = None
    unitless: Sequence[str] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", str(self.id))
        object.__setattr__(self, "doses", in_time_order("doses", self.doses, Dose))
        object.__setattr__(self, "levels", in_time_order("levels", self.levels, Level))
        object.__setattr__(self, "covariates", covariates.tidy(self.covariates))
        object.__setattr__(self, "skipped", tuple(self.skipped))

    @property
    def times(self) -> Array:
        """The times of the levels, in hours."""
        return np.array([level.time for level in self.levels])

    @property
    def values(self) -> Array:
        """The levels, in mg/L. A level below the assay's limit appears as that limit."""
        return np.array([level.value for level in self.levels])

    @property
    def dose_times(self) -> Array:
        """The times of the doses, in hours."""
        return np.array([dose.time for dose in self.doses])

    @property
    def amounts(self) -> Array:
        """The doses, in mg."""
        return np.array([dose.amount for dose in self.doses])

    def first_levels(self, n: int) -> "Patient":
        """The same patient with all doses but only the first `n` levels (-1: all but the last)."""
        return replace(self, levels=self.levels[:n])

    def with_levels(self, levels: Sequence[Level]) -> "Patient":
        """The same patient with these levels in place of the recorded ones."""
        return replace(self, levels=levels)

    def until(self, hour: float) -> "Patient":
        """The record as it stood at `hour`: earlier doses, and levels and covariates up to then."""
        hour = checks.single("hour", checks.finite("hour", hour))
        # Rounding makes a tie of 3 * 0.7 and 2.1. Of the levels at `hour`, only a trough is known.
        levels = [v for v in self.levels if (round(v.time - hour, 9), v.after_dose) <= (0, False)]
        doses = [dose for dose in reach_back(self.doses, hour) if round(dose.time - hour, 9) < 0]
        known = covariates.until(self.covariates, hour)
        return replace(self, doses=doses, levels=levels, covariates=known)

    def __repr__(self) -> str:
        return summary.summary_text(self)
