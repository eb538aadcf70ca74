"""Patients who change: one more random effect on each occasion (Lab 6)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass

import numpy as np

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.individual.residual import effect_sds


@dataclass(frozen=True)
class Occasions:
    r"""Variability within a patient, from one occasion to the next.

    Occasion :math:`n` runs from hour ``n * every`` of the record up to ``(n + 1) * every``. During
    it, a parameter is the patient's own value times :math:`e^{\kappa_n}`, where

    .. math:: \kappa_n = \rho\,\kappa_{n-1} + \sqrt{1 - \rho^2}\,\mathrm{SD}\,z_n

    and each :math:`z_n` is standard normal.

    Parameters
    ----------
    variability : dict
        The SD of :math:`\kappa` for each parameter that changes, such as ``{"CL": 0.13}``.
    every : float
        The length of an occasion, in hours.
    correlation : float
        :math:`\rho`, from 0 to 1. With 0, each occasion is new: this is inter-occasion
        variability (IOV). With more, the patient drifts.
    """

    variability: Mapping[str, float]
    every: float
    _: KW_ONLY
    correlation: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "variability", effect_sds(self.variability))
        for name, check in ("every", checks.positive), ("correlation", checks.probabilities):
            object.__setattr__(self, name, checks.single(name, check(name, getattr(self, name))))

    def number(self, hour: float) -> int:
        """The occasion that `hour` belongs to."""
        return math.floor(round(hour / self.every, 9))


def path(occasions: Occasions, z: Callable[[int], Array]) -> Callable[[int], Array]:
    """Each occasion's effects, from `z`, which gives the standard normal rows for each."""
    sds, rho = np.array([*occasions.variability.values()])[:, None], occasions.correlation
    found: list[Array] = []

    def effects(n: int) -> Array:
        while len(found) <= n:
            fresh = sds.astype((normal := z(len(found))).dtype) * normal
            found.append(rho * found[-1] + math.sqrt(1 - rho**2) * fresh if found else fresh)
        return found[n]

    return effects
