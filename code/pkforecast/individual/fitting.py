"""One patient's posterior, and the forecasts that follow from it.

A fit is a set of weighted particles, found by the importance sampling of Section 1.12, and they
make forecasts just as Chapter 1's three particles do.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast._support.pooling import GROUPS, Pooled, pool
from pkforecast.forecast import Forecast
from pkforecast.individual import covers, plausibility
from pkforecast.individual.case import Case, periods
from pkforecast.individual.covariates import Histories
from pkforecast.individual.dosing import concentrations, walk
from pkforecast.individual.likelihood import Likelihood
from pkforecast.individual.patient import Patient
from pkforecast.individual.records import Dose, Level
from pkforecast.individual.residual import ResidualError
from pkforecast.individual.sampling import moments, sample
from pkforecast.individual.structures import Bodies
from pkforecast.particles import Particles

MAX_TIMES, MAX_VALUES = 10_000, 50_000_000
NEGLIGIBLE = 1e-20  # a particle with less weight is dropped; it may be too far out to compute


class Fit:
    r"""The posterior :math:`p(\eta \mid y) \propto p(y \mid \eta)\,p(\eta)`, from `model.fit`.

    Its probabilities are right to 0.002 with one or two random effects, 0.005 with up to four and
    0.01 with up to six or with occasions. The same record always gives the same fit, and changing
    the model, its inputs or the record afterwards leaves the fit as it was.

    Attributes
    ----------
    eta_map : array, shape (D,)
        The mode of the random effects, in the order of the model's `variability`.
    eta_mean : array, shape (D,)
        Their posterior mean.
    eta_cov : array, shape (D, D)
        Their posterior covariance.
    log_evidence : float
        :math:`\log p(y)`, for levels in mg/L, so comparable between error models.
    parameters : dict
        The patient's parameters at `eta_map`, with the latest covariates, on an average occasion.
    covariates_used : tuple of str
        Those of the patient's covariates that the model asks for.
    covariates_unused : tuple of str
        The rest of them.

    Examples
    --------
    >>> import pkforecast as pk
    >>> infant = pk.Patient("A7", [pk.Dose(0, 30)], [pk.Level(2, 20.4)], {"WGT": 1.6, "APGR": 8})
    >>> fit = pk.models.phenobarbital.fit(infant)
    >>> plan = pk.regimen(4, start=12, every=12, count=10)
    >>> print(f"{fit.forecast(132, regimen=plan, measured=False).ccdf(30):.2f}")
    0.45
    """

    def __init__(self, model: Any, patient: Patient, coarse: bool = False) -> None:
        self._case = case = model.case(patient)
        self.model, self.patient = replace(model), replace(patient)  # copies
        covers.check_doses(case.covers, patient)
        case.freeze()
        likelihood = Likelihood(case.scenario(None, None), patient.levels)
        self._mode, self._sampler = sample(likelihood, coarse)
        plausibility.ask_for_units(likelihood)
        plausibility.check(likelihood, self._mode)
        points, weights, self.log_evidence = self._sampler.draws()
        self.eta_mean, self.eta_cov = moments(self._eta(points), weights)
        self.eta_map = case.root @ self._mode[: len(case.root)]
        at_mode = case.bodies(self._mode[:, None]).parameters(case.typical_at(np.inf))
        self.parameters = {name: float(value[0]) for name, value in at_mode.items()}
        self.covariates_used = case.used
        self.covariates_unused = tuple(n for n in patient.covariates if n not in case.used)

    def __repr__(self) -> str:
        listed = ", ".join(f"{name} = {value:.4g}" for name, value in self.parameters.items())
        used, unused = ", ".join(self.covariates_used), ", ".join(self.covariates_unused)
        return (
            f"<Fit of patient {self.patient.id}; levels: {len(self.patient.levels)}; MAP {listed}; "
            f"covariates used: {used or 'none'}; not used: {unused or 'none'}>"
        )

    @property
    def particles(self) -> Particles:
        """The posterior of eta as weighted particles, with values of shape (K, D)."""
        points, weights, _ = self._sampler.draws()
        kept = weights > NEGLIGIBLE
        return Particles(self._eta(points).T[kept], weights[kept], self.log_evidence)

    def forecast(
        self,
        times: ArrayLike,
        *,
        method: str = "predictive",
        measured: bool = True,
        regimen: Sequence[Dose] | None = None,
        covariates: Histories | None = None,
        after_dose: ArrayLike = False,
    ) -> Forecast:
        """Forecast the concentration, in mg/L, with one distribution for each time.

        Parameters
        ----------
        times : array
            Hours, on the clock of the patient's record.
        method : {"predictive", "map"}
            Average over the posterior, or plug in its mode.
        measured : bool
            True for a measured level, with residual error; False for the true concentration.
        regimen : list of Dose, optional
            Proposed doses. Recorded doses before the first of them still count; from then on the
            proposal replaces the record, and stops any infusion that is running.
        covariates : dict, optional
            A scenario, such as ``{"CRCL": {72: 30}}``, which replaces the record from its first
            hour on. The posterior always rests on the recorded doses and covariates alone.
        after_dose : bool
            At the very time of a dose, include it. The default is the trough just before.
        """
        times = checks.finite("times", checks.column(times))
        case, (bodies, weights) = self._scenario(times, regimen, covariates), self._bodies(method)
        true = walk(case.events(times, after_dose), bodies)
        noisy = checks.single("measured", checks.flags("measured", measured))
        errors = case.errors(times, after_dose) if noisy else []
        return mixtures(true, weights, times.shape, errors)

    def auc(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        method: str = "predictive",
        regimen: Sequence[Dose] | None = None,
        covariates: Histories | None = None,
    ) -> Forecast:
        """Forecast the true area under the curve, in mg·h/L, from hour `start` to hour `end`.

        Arrays of hours give a batch of forecasts. The options are those of `forecast`.
        """
        hours = periods(start, end)
        case = self._scenario(hours[..., 1], regimen, covariates)
        bodies, weights = self._bodies(method)
        return mixtures(case.areas(hours, bodies), weights, hours.shape[:-1], [])

    def trajectories(
        self,
        times: ArrayLike,
        *,
        auc: ArrayLike = (),
        method: str = "predictive",
        regimen: Sequence[Dose] | None = None,
        covariates: Histories | None = None,
        after_dose: ArrayLike = False,
    ) -> Particles:
        """Each particle's true concentrations, with a row a particle and a column a time.

        A forecast treats each time apart. Here a row is one possible patient throughout, so it
        can answer a question about several times at once. Each period (start, end) in `auc` adds
        a column at the right. The other options are those of `forecast`.

        >>> import pkforecast as pk
        >>> fit = pk.models.phenobarbital.fit(pk.datasets.phenobarbital()["1"])
        >>> paths = fit.trajectories([109, 120], auc=[(96, 120)])
        >>> peak, trough, area = paths.values.T
        >>> print(f"{paths.weights @ ((peak < 32) & (trough > 26)):.2f}")
        0.76
        """
        times, spans = checks.finite("times", checks.column(times)), checks.finite("auc", auc)
        if spans.size and spans.shape[-1:] != (2,):
            raise ValueError("auc must list each period's start and end, as in [(24, 48)].")
        spans = periods(*spans.reshape(-1, 2).T)
        case = self._scenario(np.append(times, spans[:, 1]), regimen, covariates)
        bodies, weights = self._bodies(method)
        if (count := times.size + len(spans)) > (most := MAX_VALUES // len(weights)):
            raise ValueError(f"There are {count:,} times; give from 1 to {most:,}.")
        levels = concentrations(case.events(times, after_dose), bodies)
        areas = [area for _, area in sorted(case.areas(spans, bodies))]
        return Particles(np.vstack([levels, *areas]).T, weights, self.log_evidence)

    def log_score(self, level: Level) -> float:
        r"""The log predictive density of a new level, however far out it lies.

        It is a difference of log evidences, :math:`\log p(y, y^*) - \log p(y)`. For a level below
        the assay's limit, it is the log of the probability of that.
        """
        if not isinstance(level, Level):
            raise ValueError("Give the new level with its time, as in pk.Level(112.5, 31).")
        bodies, weights = self._bodies("predictive")
        case = self._case.scenario(None, None)
        updated = Particles(weights, weights).update(Likelihood(case, [level]).given(bodies))
        if updated.effective_size() > 2000:  # enough of the particles in hand come near the level
            return updated.log_evidence
        _, sampler = sample(Likelihood(case, [*self.patient.levels, level]), coarse=False)
        return sampler.draws().log_evidence - self.log_evidence

    def _scenario(
        self, hours: Array, regimen: Sequence[Dose] | None, covariates: Histories | None
    ) -> Case:
        if not 1 <= hours.size <= MAX_TIMES:
            raise ValueError(f"There are {hours.size:,} times; give from 1 to {MAX_TIMES:,}.")
        record, hour = self._case.patient, hours.max()
        if regimen is None and record.doses and (last := record.doses[-1]).steady_interval:
            due, every = last.time + last.steady_interval, last.steady_interval
            if last.amount and hour > record.times.max(initial=due + every / 2):
                plan = f"start={due:g}, every={every:g}, count={(hour - last.time) // every:g}"
                raise ValueError(
                    f"The record ends at steady state, and the next dose is due at {due:g} h. Say "
                    f"whether dosing goes on, with regimen=pk.regimen({last.amount:g}, {plan}, "
                    f"duration={last.duration:g}), or stops, with regimen=[pk.Dose({due:g}, 0)]."
                )
        return self._case.scenario(regimen, covariates)

    def _eta(self, points: Array) -> Array:
        root, basis = self._case.root, self._sampler.basis
        return (root if basis is None else root @ basis[: len(root)]) @ points

    @lru_cache(maxsize=4)  # noqa: B019  # only the latest fits keep theirs
    def _bodies(self, method: str) -> tuple[Bodies, Array]:
        """The particles and their weights. A MAP forecast has one, with all the weight."""
        if method == "map":
            return self._case.bodies(self._mode[:, None]), np.ones(1)
        if method != "predictive":
            raise ValueError(f'method is {method!r}; choose "predictive" or "map".')
        sampler = self._sampler
        points, weights, _ = sampler.draws()
        kept = weights > NEGLIGIBLE
        z = sampler.whole(points).compress(kept, axis=1)
        return self._case.bodies(z, lambda rows: sampler.from_prior(rows)[:, kept]), weights[kept]


def mixtures(
    predictions: Iterator[tuple[int, Array]],
    weights: Array,
    shape: tuple[int, ...],
    errors: Sequence[ResidualError],
) -> Forecast:
    """A batch of forecasts from each one's number and predictions, and its error if it has one."""
    many = len(weights) > 1
    means, sds, shares, draws = np.zeros((4, np.prod(shape, dtype=int), GROUPS if many else 1))
    log = np.zeros(means.shape, dtype=bool)
    for row, true in predictions:
        means[row], shares[row], draws[row] = pool(true, weights) if many else (true, 1, np.inf)
        if errors and (errors[row].additive or true.any()):  # else a level is exactly zero
            sds[row], log[row] = errors[row].sd(means[row]), errors[row].lognormal > 0
    means[log] = np.log(np.maximum(means[log], 1e-300))
    parts = [array.reshape(*shape, -1) for array in (means, sds, shares, log, draws)]
    return Pooled(*parts) if many else Forecast(*parts[:-1])
