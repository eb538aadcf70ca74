"""The body as a few amounts of drug, for many sets of parameters at once.

Drug that reaches the blood leaves it in one or two *phases*. Each holds an amount that decays at
its own rate, and the concentration is a weighted sum of those amounts:

    C(t) = sum over phases of height * amount * exp(-rate * t)

A structure says what its rates and heights are, and what becomes of the amounts when they change.
Every array has a row for each phase and a column for each set of parameters.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Self, TypeAlias

import numpy as np

from pkforecast._support.checks import Array

Parameters: TypeAlias = Mapping[str, Array]
Typical: TypeAlias = Mapping[str, float]


class Phases(ABC):
    """What every structure shares."""

    def __init__(self, p: Parameters) -> None:
        self.p = p
        self.rates, self.heights = rates, _ = [np.array(rows) for rows in self.phases(p)]
        # Regular doses and evenly spaced times ask for the same few exponentials many times.
        self._remembered = lru_cache(maxsize=1 + 500_000 // rates.size)
        self._kept = self._remembered(lambda hours: np.exp(-rates * hours))
        self._filled = self._remembered(lambda hours: -np.expm1(-rates * hours) / rates)
        self.empty()

    @abstractmethod
    def phases(self, p: Parameters) -> tuple[list[Array], list[Array]]:
        """The rates, and the heights."""

    @abstractmethod
    def take_over(self, before: Self) -> None:
        """Set the amounts, so as to keep the drug that was there when the parameters changed."""

    def empty(self) -> None:
        self.amounts = np.zeros_like(self.rates)
        self.gut: Array | float = 0.0

    def give(self, amount: Array | float) -> None:
        self.amounts += amount

    def wait(self, hours: float, infusing: Array | float = 0) -> None:
        """Let time pass, with `infusing` mg/h running in."""
        self.amounts *= self._kept(hours)
        if isinstance(infusing, np.ndarray) or infusing:
            self.amounts += infusing * self._filled(hours)

    def accumulate(self, interval: float) -> None:
        """From what one dose leaves after `interval`, to what endless doses leave."""
        self.amounts /= -np.expm1(-self.rates * interval)

    def concentration(self) -> Array:
        return np.einsum("pk,pk->k", self.heights, self.amounts)

    def held(self) -> Array:
        """The drug that has yet to leave each phase."""
        return self.amounts + self.gut

    def area(self, cleared: Array) -> Array:
        """The AUC that goes with clearing these amounts. In one compartment it is amount / CL."""
        return np.einsum("pk,pk->k", self.heights / self.rates, cleared)


class Exponentials(Phases):
    """Each mg of a bolus gives ``A exp(-alpha t) + B exp(-beta t)``, or just the first term."""

    def phases(self, p: Parameters) -> tuple[list[Array], list[Array]]:
        return [p[n] for n in ("alpha", "beta") if n in p], [p[n] for n in ("A", "B") if n in p]

    def take_over(self, before: Self) -> None:
        self.amounts = before.amounts


class OneCompartment(Exponentials):
    """Any two of CL, V and ke = CL / V."""

    def phases(self, p: Parameters) -> tuple[list[Array], list[Array]]:
        ke = p["ke"] if "ke" in p else p["CL"] / p["V"]
        return [ke], [1 / p["V"] if "V" in p else ke / p["CL"]]


class TwoCompartments(Phases):
    """A central volume V1, cleared at CL, that trades drug at Q with a peripheral volume V2."""

    def phases(self, p: Parameters) -> tuple[list[Array], list[Array]]:
        k10 = p["k10"] if "k10" in p else p["CL"] / p["V1"]
        k12, k21 = (p["k12"], p["k21"]) if "k12" in p else (p["Q"] / p["V1"], p["Q"] / p["V2"])
        gap = np.sqrt((k10 + k12 - k21) ** 2 + 4 * k12 * k21)
        fast = (k10 + k12 + k21 + gap) / 2
        self.fast_share, self.exchange = (fast - k21) / gap, k12 / gap
        shares = self.fast_share, 1 - self.fast_share
        return [fast, k10 * k21 / fast], [share / p["V1"] for share in shares]

    def take_over(self, before: Self) -> None:
        # It is the amounts in the two compartments that carry over, not those in the phases.
        fast, slow = before.amounts
        central = before.fast_share * fast + (1 - before.fast_share) * slow
        lead = (slow - fast) * before.exchange / self.exchange  # the peripheral amount, rescaled
        self.amounts = central + lead * np.array([self.fast_share - 1, self.fast_share])


class Oral(Phases):
    """Doses go to the gut, which passes them to the blood at the rate ka."""

    def __init__(self, p: Parameters) -> None:
        super().__init__(p)
        # ka (exp(-k t) - exp(-ka t)) / (ka - k), written so that it holds at and near ka = k.
        ka, gap = p["ka"], np.maximum(abs(p["ka"] - self.rates), 1e-100)
        slow, top = np.minimum(ka, self.rates), -ka / gap
        self._absorbed = self._remembered(lambda t: np.exp(-slow * t) * np.expm1(-gap * t) * top)
        self._unabsorbed = self._remembered(lambda t: np.exp(-ka * t))

    def give(self, amount: Array | float) -> None:
        self.gut += amount

    def wait(self, hours: float, infusing: Array | float = 0) -> None:
        super().wait(hours)
        self.amounts += self.gut * self._absorbed(hours)
        self.gut *= self._unabsorbed(hours)

    def accumulate(self, interval: float) -> None:
        self.gut /= -np.expm1(-self.p["ka"] * interval)
        self.amounts += self.gut * self._absorbed(interval)
        super().accumulate(interval)


class OralOneCompartment(Oral, OneCompartment):
    """One compartment, dosed by mouth."""


class OralTwoCompartments(Oral, TwoCompartments):
    """Two compartments, dosed by mouth."""


_ONE, _TWO = ["CL V", "CL ke", "V ke"], ["CL V1 Q V2", "CL V1 k12 k21", "k10 V1 k12 k21"]
STRUCTURES: dict[str, dict[str, type[Phases]]] = {
    "iv": dict.fromkeys(_ONE, OneCompartment) | dict.fromkeys(_TWO, TwoCompartments),
    "oral": {f"ka {names}": OralOneCompartment for names in _ONE}
    | {f"ka {names}": OralTwoCompartments for names in _TWO},
    "one-phase": {"A alpha": Exponentials},
    "two-phase": {"A alpha B beta": Exponentials},
}


def choose(structure: str, names: Iterable[str]) -> type[Phases]:
    """The class that takes these parameters. Every one of them takes F and lag as well."""
    for accepted, body in STRUCTURES[structure].items():
        if set(accepted.split()) == set(names) - {"F", "lag"}:
            return body
    choices = " or ".join(str(accepted.split()) for accepted in STRUCTURES[structure])
    raise ValueError(f"typical gives {list(names)}, but {structure!r} needs {choices}.")


class Bodies:
    """One body for each column of `eta`, whose rows are the random `effects`.

    `path` gives an occasion's further effects, with a row for each of the `varying` parameters.
    """

    def __init__(
        self,
        structure: str,
        effects: Sequence[str],
        eta: Array,
        varying: Sequence[str] = (),
        path: Callable[[int], Array] | None = None,
    ) -> None:
        self.structure, self.factors = structure, dict(zip(effects, np.exp(eta), strict=True))
        self.count, self.varying, self.path = eta.shape[1], varying, path
        self._ones = np.ones(self.count, eta.dtype)
        self._built: dict[tuple, Phases] = {}  # kept, since one regimen after another is tried

    def parameters(self, typical: Typical) -> dict[str, Array]:
        """Each typical value, times exp(eta) if it has a random effect."""
        return {name: value * self.factors.get(name, self._ones) for name, value in typical.items()}

    def on(self, occasion: int, name: str) -> Array | float:
        """The factor by which an occasion changes a parameter."""
        if not self.path or name not in self.varying:
            return 1.0
        return np.exp(self.path(occasion)[self.varying.index(name)])

    def build(self, typical: Typical, occasion: int = 0) -> Phases:
        """Empty bodies, for these typical values."""
        if (key := (occasion, *typical.items())) not in self._built:
            if len(self._built) >= 6:
                self._built.popitem()
            p = self.parameters(typical)
            p |= {name: p[name] * self.on(occasion, name) for name in self.varying}
            self._built[key] = choose(self.structure, typical)(p)
            if "F" in self.factors:  # the doses carry the typical F; this is the patient's own
                self._built[key].heights *= self.factors["F"]
        body = copy.copy(self._built[key])
        body.empty()
        return body
