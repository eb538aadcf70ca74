"""Residual error: how a measured level scatters about the true concentration."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual.records import Level

TRACE = 1e-100  # mg/L; stands in for zero where a logarithm or a ratio is needed
ROOT_TWO_PI = np.sqrt(2 * np.pi)
MAX_RELATIVE_SD = 4  # on the log scale, 95% of values then span a factor of six million


def relative_sd(name: str, value: float) -> float:
    """Check an SD that has no unit, which is easily given as a percentage by mistake."""
    sd = checks.single(name, checks.non_negative(name, value))
    if sd > MAX_RELATIVE_SD:
        raise ValueError(f"{name} is {sd:g}. If that is a percentage, write {sd / 100:g}.")
    return sd


def effect_sds(variability: Mapping[str, float]) -> dict[str, float]:
    """A checked copy of the SDs of some random effects."""
    if not isinstance(variability, Mapping) or not 1 <= len(variability) <= 6:
        raise ValueError('variability needs SDs for one to six parameters, as {"CL": 0.3}.')
    if "lag" in variability:
        raise ValueError("A lag cannot have a random effect; take it out of variability.")
    for name, sd in variability.items():
        checks.positive(label := f"variability of {name}", relative_sd(label, sd))
    return {name: float(sd) for name, sd in variability.items()}


@dataclass(frozen=True, kw_only=True)
class ResidualError:
    r"""The SDs (not variances) of the error in a level :math:`Y` whose true value is :math:`f`.

    With `additive` :math:`a` (mg/L), `proportional` :math:`b` (0.1 for 10%) or both,
    :math:`Y \sim N(f, a^2 + b^2 f^2)`. With `lognormal` :math:`s`, which stands alone,
    :math:`\log Y \sim N(\log f, s^2)`.

    >>> ResidualError(additive=0.3, proportional=0.1).sd(np.array([0.0, 4.0]))
    array([0.3, 0.5])
    """

    additive: float = 0.0
    proportional: float = 0.0
    lognormal: float = 0.0

    def __post_init__(self) -> None:
        for name in ("additive", "proportional", "lognormal"):
            check = checks.non_negative if name == "additive" else relative_sd
            label = f"The {name} error SD"
            object.__setattr__(self, name, checks.single(label, check(label, getattr(self, name))))
        if bool(self.lognormal) == bool(self.additive or self.proportional):
            raise ValueError("Give an additive SD, a proportional SD or both; or lognormal alone.")

    def sd(self, true: Array) -> Array:
        """The SD of a level in mg/L, or of its logarithm for log-normal error."""
        return np.sqrt(self.additive**2 + self.lognormal**2 + (self.proportional * true) ** 2)

    def sample(self, true: Array, rng: np.random.Generator) -> Array:
        """Draw one level for each true concentration."""
        noise = self.sd(true) * rng.standard_normal(np.shape(true))
        return true * np.exp(noise) if self.lognormal else true + noise

    def can_give(self, value: float) -> bool:
        return bool(self.additive) or (value > 0 if self.lognormal else value != 0)

    def residual(self, value: float, true: Array) -> Array:
        """How many SDs a level lies above the true concentration."""
        if not self.can_give(value):
            return 0 * true
        true = np.maximum(true, TRACE)
        return self._miss(value, true) / self.sd(true)

    def log_likelihood(self, level: Level, true: Array) -> Array:
        """The log density (per mg/L) of a level, or log P(Y < level) if it is below the limit."""
        true = np.maximum(true, TRACE)
        sd = self.sd(true)
        z = self._miss(level.value, true) / sd
        if level.below_limit:
            return log_ndtr(z)
        return -0.5 * z * z - np.log(sd * (level.value if self.lognormal else 1) * ROOT_TWO_PI)

    def _miss(self, value: float, true: Array) -> Array:
        return np.log(value / true) if self.lognormal else value - true
