"""Refuse a level that no dose can explain, and warn of a record that may not mean what it says."""

import warnings

import numpy as np
from scipy.special import chdtrc

from pkforecast._support.checks import Array
from pkforecast.individual import covariates
from pkforecast.individual.dosing import concentrations
from pkforecast.individual.likelihood import Likelihood
from pkforecast.individual.residual import TRACE

IMPLAUSIBLE = 6  # SDs; fewer than one patient in a million lies further out
FAR = 10  # times the fitted concentration
THIN = 100  # times less than a typical patient's; doses in micrograms make it 1,000
BEFORE, AFTER = 3, 14 * 24  # hours from a dose, within which a level with no drug may be noise
APART = 0.34  # on the log scale: two SDs of an infant's levels about the typical ones
BRIEF = 8  # records to a half-life; one in days looks 24 times as brief as it was


def check(likelihood: Likelihood, mode: Array) -> None:
    """Compare the measured levels with the curve at the posterior's `mode`."""
    case, errors = likelihood.case, likelihood.errors
    measured = [i for i, level in enumerate(likelihood.levels) if not level.below_limit]
    if not measured:
        return
    levels = [likelihood.levels[i] for i in measured]
    times, values = np.array([(v.time, v.value) for v in levels]).T
    bodies = case.bodies(mode[:, None] * [1, 0])
    fitted, typical = concentrations(likelihood.events, bodies)[measured].T
    residuals = np.array([errors[i].residual(values[n], fitted[n]) for n, i in enumerate(measured)])

    # Additive error can excuse a level that is dated in the wrong year as a few SDs of noise.
    for n in np.flatnonzero((values > 1000 * fitted) & (residuals > 0.5)):
        near = any(-BEFORE < times[n] - d.time < AFTER for d in case.patient.doses if d.amount)
        if not near or (not fitted[n] and residuals[n] > 4):
            raise ValueError(
                f"{likelihood.describe(measured[n])}, which no dose can explain. Check its date "
                "and time, and that no dose is missing. Or remove the level."
            )

    unexplained = (residuals > 3) & (values > FAR * fitted)
    if values.max() > FAR * fitted.max() and case.patient.doses:  # on tiny doses, all is noise
        ends = np.array([dose.time + dose.duration for dose in case.patient.doses])[:, None]
        hours = ends + np.append(0, np.geomspace(0.1, 72, 12))
        unexplained |= values > FAR * concentrations(case.events(hours, True), bodies)[:, 0].max()
    allowed = IMPLAUSIBLE + (np.sqrt(len(levels)) if case.occasions else 0)
    if (distance := np.linalg.norm(mode)) > allowed:
        problem = f"is {distance:.0f} prior SDs from a typical patient"
    elif unexplained.any() or chdtrc(len(levels) + 1, residuals @ residuals) < 1e-9:
        n = np.argmax(abs(residuals) * (unexplained if unexplained.any() else 1))
        problem = f"has {values[n]:g} at {times[n]:g} h where the fit has {fitted[n]:.3g}"
    elif typical.max() > THIN * max(abs(values) + [errors[i].additive for i in measured]):
        # Proportional error puts even a level of zero only a few SDs below any curve.
        problem = f"has no level above {values.max():g} where {typical.max():.3g} is typical"
    else:
        return
    warnings.warn(
        f"Patient {case.patient.id} {problem}, which the model all but rules out, so do not trust "
        "its forecasts. Ask whether the doses were taken as recorded, and check that doses, "
        "levels, times and covariates are in the model's units (mg or mg/kg, mg/L, h, kg).",
        stacklevel=4,
    )


def ask_for_units(likelihood: Likelihood) -> None:
    """Warn if a file gave no unit, and its record makes as much sense in days or in mg/kg."""
    case, patient = likelihood.case, likelihood.case.patient
    if not patient.unitless or not patient.amounts.any():
        return
    bodies, doubts = case.bodies(np.zeros((len(case.effects), 1))), []
    half_life = np.log(2) / bodies.build(case.typical_at(case.start)).rates.min()
    steady = [np.inf for dose in patient.doses if dose.steady_interval]  # it has lasted for ever
    span = np.ptp([*patient.dose_times, *patient.times, *steady])
    if "TIME" in patient.unitless and 0 < span < half_life / BRIEF:
        doubts.append(f"the record lasts only {span:g} h, so its times may be in days")
    weight = covariates.at(case.histories, case.start).get("WGT", 1)
    most = max(case.covers.get("amount in 24 h", [0]))
    if "AMT" in patient.unitless and case.covers.get("dose unit") == ["mg"] and most:
        found, typical = abs(patient.values).sum(), concentrations(likelihood.events, bodies).sum()
        # Doses per kg would make every level `weight` times the typical one.
        if_mg, if_per_kg = abs(np.log((found + TRACE) / (typical * np.array([1, weight]) + TRACE)))
        told_apart = abs(np.log(weight)) > APART and if_per_kg > max(if_mg, APART)
        if weight != 1 and weight * patient.amounts.max() <= most and not told_apart:
            doubts.append("the levels do not rule out that the doses are in mg/kg")
    if doubts:
        warnings.warn(
            f"Patient {patient.id}: {', and '.join(doubts)}. They were read as hours and mg. If "
            "that is right, head the columns TIME (h) and AMT (mg). If not, convert them.",
            stacklevel=4,
        )
