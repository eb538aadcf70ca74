"""The course's real data. `data/README.md`, beside the files, gives sources and licences."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pkforecast._support.checks import Array
from pkforecast.reading.patients import DATA, Patients, read_patients

NAMES = ("phenobarbital", "theophylline", "indomethacin", "glycopyrronium", "quinidine")


class Indomethacin(NamedTuple):
    """Levels in mg/L, with a row for each subject and a column for each time in hours."""

    subjects: NDArray[np.int64]
    times: Array
    levels: Array


class Glycopyrronium(NamedTuple):
    """Each arm's dose in µg, and its mean FEV1 and that mean's standard error in litres."""

    doses: Array
    means: Array
    standard_errors: Array


def path(name: str) -> Path:
    """Return the place of a data set's CSV file, to open or to copy as a template."""
    if name not in NAMES:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(NAMES)}.")
    return DATA / f"{name}.csv"


def phenobarbital() -> Patients:
    """59 newborn infants given intravenous phenobarbital (Grasela and Donn 1985).

    Doses are in mg, levels in mg/L and times in hours. The covariates are birth weight, WGT (kg),
    and the Apgar score at five minutes, APGR.

    >>> phenobarbital()
    59 patients, 589 doses, 155 levels
    IDs: '1', '2', '3', '4', …, '59'
    Covariates: WGT, APGR
    """
    return read_patients(path("phenobarbital"))


def theophylline() -> Patients:
    """12 subjects given one oral dose of theophylline (Boeckmann, Sheiner and Beal 1994).

    Doses are in mg/kg, so clearances and volumes come out per kg. Levels are in mg/L and times in
    hours; the covariate WGT is in kg. Subjects 1, 7 and 10 have a level above zero at time 0.
    """
    return read_patients(path("theophylline"))


def quinidine() -> Patients:
    """136 adults given oral quinidine in routine care, for up to a year (Verme et al. 1992).

    Doses are in mg of quinidine base, the 361 levels in mg/L and times in hours. The covariates
    are GLYCO (α1-acid glycoprotein), AGE (years) and WGT (kg).
    """
    return read_patients(path("quinidine"))


def indomethacin() -> Indomethacin:
    """6 subjects sampled at the same 11 times after intravenous indomethacin (Kwan et al. 1976).

    Returns `subjects`, `times` (h) and `levels` (mg/L), which has one row for each subject.
    """
    subjects, times, levels = _columns("indomethacin").reshape(3, 6, 11)
    return Indomethacin(subjects[:, 0].astype(np.int64), times[0], levels)


def glycopyrronium() -> Glycopyrronium:
    """The five arms of a dose-finding trial of glycopyrronium (Verkindre et al. 2010).

    Returns `doses` (µg), and the `means` of FEV1 with their `standard_errors` (L).
    """
    return Glycopyrronium(*_columns("glycopyrronium"))


def _columns(name: str) -> Array:
    return np.loadtxt(path(name), delimiter=",", skiprows=1, unpack=True, encoding="utf-8")
