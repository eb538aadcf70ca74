"""A population model: the prior for a new patient, and the noise in a measured level."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual import covers
from pkforecast.individual.case import Case, periods
from pkforecast.individual.covers import Covers
from pkforecast.individual.dosing import concentrations
from pkforecast.individual.fitting import Fit
from pkforecast.individual.occasions import Occasions, path
from pkforecast.individual.patient import Patient
from pkforecast.individual.residual import ResidualError, effect_sds
from pkforecast.individual.structures import STRUCTURES, Bodies


@dataclass(frozen=True)
class PopulationModel:
    r"""Kinetics, typical values, variability between patients and residual error.

    A patient's parameter is its typical value times :math:`e^{\eta}`, and the random effects
    :math:`\eta` are jointly normal with mean zero.

    Parameters
    ----------
    structure : str
        "iv" takes boluses and infusions. For one compartment give any two of `CL` (L/h), `V` (L)
        and `ke` (1/h); for two, give `CL`, `V1`, `Q` (L/h) and `V2`, or else `V1`, `k12`, `k21`
        and one of `CL` and `k10`. "oral" adds first-order absorption
        at rate `ka` (1/h). In "two-phase" each mg of a bolus gives
        ``A exp(-alpha t) + B exp(-beta t)`` mg/L; "one-phase" has only the first term. Where the
        dose is unknown, give a dose of 1.
    typical : dict or function
        The typical values, or a function that returns them from covariates, which it names as
        its arguments. They may include the bioavailability `F` and a `lag` (h) for each dose.
    variability : dict
        The SD of the random effect (not its variance) for one to six parameters, but not
        `lag`. Their order here is their order in every eta.
    error : ResidualError or function
        A function returns one from covariates, and from `TAD`, the hours since the last dose.
    correlation : dict, optional
        Between random effects, for example ``{("CL", "V"): 0.5}``.
    covers : dict, optional
        Whom the model is for: a range or a list of values for a covariate, as in
        ``{"WGT": (30, 250), "SEX": ["F", "M"]}``. Any other record is refused. A formula sees a
        listed value as it is spelled here, and anything else as a number, with yes and no as 1
        and 0. The keys "dose unit", "infusion hours", "amount in 24 h" and "doses in 6 h" do the
        same for the recorded doses; the last two refer to the record's busiest hours.
    constant : list of str, optional
        Covariates that mark a kind of patient, and so may not change within a record.
    occasions : Occasions, optional
        How the patient's parameters change from one occasion to the next.

    Examples
    --------
    >>> from pkforecast import Dose, Level, Patient, PopulationModel, ResidualError
    >>> model = PopulationModel(
    ...     "iv",
    ...     typical=lambda WGT: {"CL": 0.08 * WGT, "V": 40},
    ...     variability={"CL": 0.3},
    ...     error=ResidualError(additive=0.934),
    ... )
    >>> fit = model.fit(Patient("1", [Dose(0, 400)], [Level(4, 5.598)], {"WGT": 75}))
    >>> round(fit.parameters["CL"], 2)
    5.9
    """

    structure: str
    typical: Mapping[str, float] | Callable[..., Mapping[str, float]]
    variability: Mapping[str, float]
    error: ResidualError | Callable[..., ResidualError]
    correlation: Mapping[tuple[str, str], float] = field(default_factory=dict)
    covers: Covers = field(default_factory=dict, compare=False)  # it changes no answer
    constant: Sequence[str] = ()
    occasions: Occasions | None = None

    def __post_init__(self) -> None:
        if self.structure not in STRUCTURES:
            raise ValueError(f"structure is {self.structure!r}; choose from {list(STRUCTURES)}.")
        if not (isinstance(self.error, ResidualError) or callable(self.error)):
            raise ValueError("error must be like pk.ResidualError(proportional=0.1).")
        if not isinstance(self.correlation, Mapping):
            raise ValueError('correlation must name its pair, as in {("CL", "V"): 0.5}.')
        if not isinstance(self.occasions, Occasions | None):
            raise ValueError('occasions must be like pk.Occasions({"CL": 0.13}, every=24).')
        constant = [self.constant] if isinstance(self.constant, str) else self.constant
        # The model keeps copies, so that editing what was passed in cannot change it.
        vars(self).update(
            typical=dict(self.typical) if isinstance(self.typical, Mapping) else self.typical,
            variability=effect_sds(self.variability),
            correlation=dict(self.correlation),
            covers=covers.tidy(self.covers),
            constant=tuple(name.upper() for name in constant),
        )
        if not callable(self.typical):
            self.typical_values(Patient("", []))
        if np.linalg.eigvalsh(self.omega).min() <= 0:
            raise ValueError("These correlations cannot all hold at once; make them weaker.")

    @property
    def omega(self) -> Array:
        """The covariance matrix of the random effects."""
        names, sds = list(self.variability), list(self.variability.values())
        matrix = np.eye(len(names))
        for pair, value in self.correlation.items():
            named = isinstance(pair, tuple) and len(pair) == len(set(pair) & set(names)) == 2
            if not named or not isinstance(value, Real) or not abs(float(value)) < 1:
                raise ValueError(
                    f"correlation has {pair}: {value}, but needs a pair of names from {names} "
                    "and a value strictly between -1 and 1."
                )
            if self.correlation.get(pair[::-1], value) != value:
                raise ValueError(f"correlation gives {pair} two values; keep one.")
            i, j = map(names.index, pair)
            matrix[i, j] = matrix[j, i] = value
        return matrix * np.outer(sds, sds)

    def case(self, patient: Patient) -> Case:
        if not isinstance(patient, Patient):
            raise ValueError('This takes one patient, such as patients["1"]; fit_all takes many.')
        return Case(self, patient)

    def typical_values(self, patient: Patient, time: float = np.inf) -> dict[str, float]:
        """The parameters of a typical patient with these covariates, at their latest by default."""
        return dict(self.case(patient).typical_at(float(checks.numbers("time", time))))

    def individual(self, typical: Mapping[str, float], eta: Array) -> dict[str, Array]:
        """The parameters, each of shape (K,), for random effects of shape (K, D)."""
        return Bodies(self.structure, list(self.variability), eta.T).parameters(typical)

    def concentration(
        self,
        patient: Patient,
        times: ArrayLike,
        eta: ArrayLike | None = None,
        *,
        after_dose: ArrayLike = False,
    ) -> Array:
        """The true concentration in mg/L at `times` (h), for known random effects.

        `eta` has shape (D,) or (K, D), and is zero (a typical patient) if left out. The result
        has the shape of `times`, followed by K. At the very time of a dose it is the trough,
        unless `after_dose`. With occasions, their effects are zero unless `eta` goes on to list
        them, as the one from `simulate` does.
        """
        case, times = self.case(patient), checks.finite("times", checks.column(times))
        bodies, shape = _known(case, eta, times)
        return concentrations(case.events(times, after_dose), bodies).reshape(times.shape + shape)

    def auc(
        self, patient: Patient, start: ArrayLike, end: ArrayLike, eta: ArrayLike | None = None
    ) -> Array:
        """The true AUC in mg·h/L from hour `start` to hour `end`, for known random effects."""
        case, hours = self.case(patient), periods(start, end)
        bodies, shape = _known(case, eta, hours)
        found = [area for _, area in sorted(case.areas(hours, bodies))]
        return np.reshape(found, hours.shape[:-1] + shape)[()]

    def fit(self, patient: Patient) -> Fit:
        """Update this prior with the patient's levels. With no levels, the result is the prior."""
        return Fit(self, patient)

    def fit_all(self, patients: Iterable[Patient] | Mapping[str, Patient]) -> list[Fit]:
        """Fit each patient of a list or dictionary in turn, with a progress bar."""
        return [self.fit(patient) for patient in each_patient(patients, "Patients to fit")]

    def simulate(self, patient: Patient, rng: np.random.Generator) -> tuple[Patient, Array]:
        """Draw a virtual patient with this patient's doses, covariates and sampling times.

        Returns the patient, whose levels are simulated and never censored, and the true eta.
        With occasions, eta goes on to list their effects, to one occasion beyond the record.
        """
        if not isinstance(rng, np.random.Generator):
            raise ValueError("rng must be a generator, such as np.random.default_rng(1).")
        case = self.case(patient)
        eta = case.root @ rng.standard_normal(len(self.variability))
        if self.occasions:
            last = case.occasion(np.append(patient.times, patient.dose_times).max(initial=0))
            drawn = path(self.occasions, lambda _: rng.standard_normal((len(case.varying), 1)))
            eta = np.append(eta, [drawn(n) for n in range(last + 2)])
        after_dose = [level.after_dose for level in patient.levels]
        true = self.concentration(patient, patient.times, eta, after_dose=after_dose)
        errors = case.errors(patient.times, after_dose)
        levels = [
            replace(level, value=float(error.sample(c, rng)), below_limit=False, line=None)
            for level, error, c in zip(patient.levels, errors, true, strict=True)
        ]
        return patient.with_levels(levels), eta


def each_patient(
    patients: Iterable[Patient] | Mapping[str, Patient], label: str
) -> Iterable[Patient]:
    from pkforecast._support.front_end import progress  # late: it imports IPython

    listed: Any = patients.values() if isinstance(patients, Mapping) else patients
    listed = list(listed) if isinstance(listed, Iterable) else None
    if listed is None or not all(isinstance(patient, Patient) for patient in listed):
        raise ValueError("Give a list or dictionary of patients; only fit takes one.")
    return progress(listed, label)


def _known(case: Case, eta: ArrayLike | None, hours: Array) -> tuple[Bodies, tuple[int, ...]]:
    """Bodies with these random effects, and the shape of their batch."""
    d, needed = len(case.effects), case.rows(case.occasion(hours.max(initial=-np.inf))).stop
    eta = np.zeros(d) if eta is None else checks.finite("eta", eta)
    length = eta.shape[-1] if eta.ndim else 0
    if length != d and (length < needed or not case.occasions):
        more = f", or at least {needed} with the occasions up to then" if case.occasions else ""
        raise ValueError(f"eta has shape {eta.shape}; its last axis must have length {d}{more}.")
    rows = eta.reshape(-1, length).T
    effects = (lambda n: rows[case.rows(n)]) if length > d else None
    return Bodies(case.structure, case.effects, rows[:d], case.varying, effects), eta.shape[:-1]
