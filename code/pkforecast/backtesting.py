"""Test a model on past records: forecast each level from the levels before it (Lab 6).

Bayes' rule can take the levels one at a time, so one set of particles serves many forecasts. Each
level only changes their weights, and a new set is drawn when too few of them still count.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax, logsumexp, ndtr

from pkforecast._support import checks
from pkforecast.averaging import average, model_probabilities
from pkforecast.individual.dosing import concentrations
from pkforecast.individual.fitting import NEGLIGIBLE, Fit, mixtures
from pkforecast.individual.likelihood import Likelihood
from pkforecast.individual.patient import Patient
from pkforecast.individual.plausibility import FAR, ask_for_units
from pkforecast.individual.population import PopulationModel, each_patient
from pkforecast.individual.sampling import Draws, climb

COLUMNS = "id", "seen", "time", "horizon", "level", "mean", "pit", "log_score"
ENOUGH = 4000  # effective draws, to keep a set of particles
NEAR = 300  # of them, near a level, to give its log score
SUSPECT = -12  # a log score low enough to put the record in doubt


def backtest(
    model: PopulationModel | Iterable[PopulationModel] | Mapping[str, PopulationModel],
    patients: Iterable[Patient] | Mapping[str, Patient],
    *,
    method: str = "predictive",
    seen: int | Sequence[int] | None = None,
    interval: float | None = None,
) -> dict[str, NDArray[Any]]:
    """Forecast every later level from each patient's first 0, 1, 2... levels, or just `seen`.

    The forecasts are given all the doses and covariates, as they were recorded, but no later
    level. Several models, in a list or dict, start equally probable, and are averaged by their
    evidence so far. `method` is "predictive" or "map". Each forecast has a row, in the columns:

    - `id`, and `seen`, the number of the patient's levels that the forecast used;
    - `time` of the level, and `horizon`, the hours since the last level seen (or the first dose);
    - `level`, and the forecast's `mean`, in mg/L;
    - `pit`, the forecast's probability of a lower level (NaN for one below the assay's limit);
    - `log_score`, as from `Fit.log_score`;
    - `low`, `median` and `high`, if you ask for an `interval`, such as 0.9.

    >>> import pkforecast as pk
    >>> rows = pk.backtest(pk.models.phenobarbital, [pk.datasets.phenobarbital()["1"]])
    >>> print(rows["seen"], rows["horizon"], rows["pit"].round(2))
    [0 0 1] [  2.  112.5 110.5] [0.43 0.71 0.77]
    """
    models: Any = model.values() if isinstance(model, Mapping) else model
    models = list(models) if isinstance(models, Iterable) else [models]
    if not models or not all(isinstance(each, PopulationModel) for each in models):
        raise ValueError("The first argument must be a PopulationModel, or a list or dict of them.")
    wanted = checks.non_negative("seen", [] if seen is None else seen)
    checks.require(wanted % 1 == 0, "seen", wanted, "it must be a whole number of levels")
    half = checks.single("interval", checks.probabilities("interval", interval or 0)) / 2
    names, rows = COLUMNS + ("low", "median", "high") * bool(interval), []
    for patient in each_patient(patients, "Patients to forecast"):
        counts = [n for n in range(len(patient.levels)) if seen is None or n in wanted]
        origins = [patient.doses[0].time if patient.doses else 0.0, *patient.times]
        replays = [_replay(each, patient, counts, method, len(models) > 1) for each in models]
        for n, *results in zip(counts, *replays, strict=True):
            evidence, means, pits, scores, forecasts = zip(*results, strict=True)
            weights, times = model_probabilities(evidence), patient.times[n:]
            columns = [times, times - origins[n], patient.values[n:], weights @ means]
            columns += [weights @ pits, logsumexp(scores + log_softmax(evidence)[:, None], axis=0)]
            if interval:
                mixed = average([forecast() for forecast in forecasts], weights)
                columns += list(mixed.icdf([[0.5 - half], [0.5], [0.5 + half]]))
            rows += [(patient.id, n, *row) for row in zip(*columns, strict=True)]
    return {name: np.array([row[n] for row in rows]) for n, name in enumerate(names)}


def _replay(
    model: PopulationModel, patient: Patient, counts: list[int], method: str, weighed: bool
) -> Iterator[tuple]:
    """After each count of levels: the log evidence; means, PITs, log scores; and lazy forecasts."""
    levels, stale, suspect = patient.levels, True, False
    likelihood = Likelihood(case := model.case(patient), levels)
    ask_for_units(likelihood)  # once, of the whole record
    patient, errors = replace(patient, unitless=()), likelihood.errors
    for seen in counts:
        if stale and (seen == counts[0] or weighed or method != "map"):
            fit = Fit(model, patient.first_levels(seen), coarse=True)
            (bodies, weights), evidence = fit._bodies(method), fit.log_evidence
        elif stale:  # one model's MAP forecast needs no particles and no evidence
            bodies = case.bodies(climb(Likelihood(case, levels[:seen]))[0][:, None])
        if stale:
            true = concentrations(likelihood.events, bodies)
            below, terms = _each_particle(likelihood, true, seen)
        shares = weights * np.exp(terms[seen:] - (top := terms[seen:].max(axis=1))[:, None])
        scores = top + np.log(total := shares.sum(axis=1))
        for i in np.flatnonzero((total**2 <= NEAR * np.vecdot(shares, shares)) & (method != "map")):
            exact = fit if stale else model.fit(patient.first_levels(seen))
            scores[i] = exact.log_score(levels[seen + int(i)])
        means = true[seen:] @ weights * np.exp([error.lognormal**2 / 2 for error in errors[seen:]])
        suspect |= any(scores < SUSPECT) or any(patient.values[seen:] > FAR * means)
        forecasts = partial(mixtures, enumerate(true[seen:]), weights, means.shape, errors[seen:])
        yield evidence, means, below[seen:] @ weights, scores, forecasts
        if not (stale := method == "map" or seen + 1 not in counts):
            evidence, weights = evidence + scores[0], np.maximum(shares[0] / total[0], 1e-100)
            points, first, _ = fit._sampler.draws()
            spread = np.zeros_like(first)
            spread[first > NEGLIGIBLE] = weights
            stale = not fit._sampler.trusts(Draws(points, spread, evidence), enough=ENOUGH)
    if suspect:
        model.fit(patient)  # which refuses, or warns of, a level that is wrongly recorded


@np.errstate(all="ignore")
def _each_particle(likelihood: Likelihood, true: NDArray, seen: int) -> NDArray:
    """Every particle's PIT and log likelihood, for every level that is still to come."""
    found = np.zeros((2, *true.shape))
    for i in range(seen, len(true)):
        level, error, counts = likelihood.levels[i], likelihood.errors[i], likelihood.counts[i]
        known = counts and not level.below_limit
        found[0, i] = ndtr(error.residual(level.value, true[i])) if known else np.nan
        found[1, i] = np.fmax(error.log_likelihood(level, true[i]), -1e100) if counts else 0
    return found
