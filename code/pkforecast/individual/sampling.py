"""Importance sampling: Chapter 1's weighted particles, for any posterior (Section 1.12).

Put particles where the posterior is, by drawing them from a *proposal* g that we can draw from,
and correct for having done so with the weights

    weight = prior * likelihood / g.

The mean weight estimates the evidence. Our proposal is a mixture of bells: one at each mode, a
wider one there for the tails, and the prior, in case we have missed something. The draws are
quasi-random: spread more evenly than random ones, and the same every time. We draw two
independent sets, and go on until they agree. Points are columns, in units of prior SDs.

Occasions add many dimensions, of which the levels inform only a few. The bells cover those few,
and the rest are drawn from the prior.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import lgamma
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, fdtri, ndtri

from pkforecast._support.checks import Array
from pkforecast.individual import modes
from pkforecast.individual.likelihood import Likelihood

# By the number of random effects: the error allowed in a probability, and the first size to try.
ACCURACY = {1: 0.002, 2: 0.002, 3: 0.005, 4: 0.005, 5: 0.01, 6: 0.01}
FIRST_SIZE = {1: 2**12, 2: 2**14, 3: 2**13, 4: 2**14, 5: 2**13, 6: 2**13}
MAX_SIZE, MAX_BELLS, MAX_NUMBERS, MAX_INFORMED = 2**18, 32, 2**24, 100
FEW = 6  # dimensions; in more, bells are nearly normal, and are moved but never split
MANY = 24  # in more, a wider bell never comes near the posterior, so none is used
ENOUGH = 10_000  # effective draws, for the directions that are left to the prior


def degrees(d: int) -> int:
    """A Student t has heavy tails, so no weight is huge. In many dimensions it needs less."""
    return 12 if d <= FEW else 4 * d


class Bell(NamedTuple):
    """A Student t with the scale matrix ``root @ root.T``, and its share of the draws."""

    centre: Array
    root: Array
    share: float

    def count(self, size: int) -> int:
        """Sobol points are most even in powers of two."""
        return 2 ** round(np.log2(max(self.share * size, 128)))

    def draw(self, size: int, scramble: int) -> Array:
        standard = student_points(len(self.centre), self.count(size), scramble)
        return self.centre[:, None] + self.root @ standard

    def density(self, points: Array) -> Array:
        d, nu = len(self.centre), degrees(len(self.centre))
        u = np.linalg.inv(self.root) @ (points - self.centre[:, None])
        top = np.exp(lgamma((nu + d) / 2) - lgamma(nu / 2) - d / 2 * np.log(nu * np.pi))
        shape = np.exp(-(nu + d) / 2 * np.log(1 + np.einsum("dk,dk->k", u, u) / nu))
        return top / self.root.diagonal().prod() * shape + 1e-300


class Draws(NamedTuple):
    """Points, weights that sum to one, and the log of the density's integral."""

    points: Array
    weights: Array
    log_evidence: float

    def effective_size(self) -> float:
        return float(1 / (self.weights @ self.weights))


@dataclass(frozen=True, eq=False)
class Sampler:
    """A likelihood, the bells that cover the posterior, and about how many points to draw a set.

    With occasions, the bells and their points lie along the columns of `basis`.
    """

    likelihood: Likelihood
    basis: Array | None
    cores: list[Bell]
    size: int
    accuracy: float = 0.01

    def bells(self) -> list[Bell]:
        d = len(self.cores[0].centre)
        wide = [Bell(core.centre, 3 * core.root, core.share / 4) for core in self.cores]
        return self.cores + [*wide, Bell(np.zeros(d), np.eye(d), 1 / 16)] * (d <= MANY)

    @lru_cache(maxsize=8)  # noqa: B019  # redrawn when wanted, so that many fits take no memory
    def draws(self) -> Draws:
        """Two independent sets of weighted points, one after the other."""
        bells = self.bells()
        points = np.hstack(
            [bell.draw(self.size, 2 * i + half) for half in (0, 1) for i, bell in enumerate(bells)]
        )

        def log_weight(block: Array, z: Array) -> Array:
            crowding = sum(2 * bell.count(self.size) * bell.density(block) for bell in bells)
            return self.likelihood(z) + modes.log_prior(block) - np.log(crowding)  # N times g

        blocks = 1 + points.shape[1] // 2**13  # to fit the cache
        parts = (np.array_split(array, blocks, axis=1) for array in (points, self.whole(points)))
        log_weights = np.concatenate(list(map(log_weight, *parts)))
        weights = np.exp(log_weights - log_weights.max())
        log_evidence = log_weights.max() + np.log(weights.sum())
        return Draws(points, weights / weights.sum(), float(log_evidence))

    def whole(self, points: Array) -> Array:
        """Every random effect of the drawn points, including those that are left to the prior."""
        if self.basis is None or len(points) == len(self.basis):
            return points if self.basis is None else self.basis @ points
        z = self.from_prior(range(len(self.basis)))
        z += self.basis @ (points - self.basis.T @ z)
        return z

    def from_prior(self, rows: range) -> Array:
        """Standard normal rows, always the same: the further coordinates of the Sobol points."""
        counts, d = [bell.count(self.size) for bell in self.bells()], len(self.cores[0].centre)
        if rows.stop * sum(counts) > 3 * MAX_NUMBERS:
            raise ValueError("This fit has too many particles to follow through so many occasions.")
        found = np.empty((len(rows), 2 * sum(counts)))
        for row, into in zip(rows, found, strict=True):
            width = max(2 ** (d + row).bit_length(), 32)
            halves = (further_points(width, max(counts), half)[d + row] for half in (0, 1))
            np.concatenate([half[:count] for half in halves for count in counts], out=into)
        return found

    def trusts(self, draws: Draws, margin: float = 1, enough: float = ENOUGH) -> bool:
        """Whether these draws give probabilities as accurately as is promised."""
        # In many dimensions the two sets differ as random ones do: by twice their joint error.
        size = draws.effective_size()
        allowed = margin * self.accuracy * (2 if len(draws.points) > MANY and size > 25_000 else 1)
        return size >= (9 if self.basis is None else enough) and disagreement(draws) <= allowed


def climb(
    likelihood: Likelihood, everywhere: bool = False
) -> tuple[Array, Array | None, list[modes.Mode]]:
    """The highest mode, the directions to sample along (None: all), and the modes along those."""
    d = len(likelihood.case.effects)
    survey = 2 * student_points(d, 256, 0)
    best = survey[:, np.argsort(-likelihood(survey) - modes.log_prior(survey))[: 2 * d]]
    # Two rates that can swap roles ("flip-flop") give a second mode, so those need more starts.
    swaps = likelihood.case.structure in ("oral", "two-phase")
    if likelihood.case.occasions:
        more = min(12 * d, 3000 // likelihood.dimensions)  # a start's cost grows as their square
        starts = np.hstack([best, survey[:, :more]]) if swaps else best[:, :2]
        return modes.find_informed_modes(likelihood, starts, everywhere)
    found = modes.find_modes(likelihood, np.hstack([best, survey[:, : (12 if swaps else 4) * d]]))
    return found[0][0], None, found


def sample(likelihood: Likelihood, coarse: bool, everywhere: bool = False) -> tuple[Array, Sampler]:
    """The highest mode, and a sampler that has passed its check. If `coarse`, 0.005 will do."""
    top, basis, found = climb(likelihood, everywhere)
    case, d = likelihood.case, len(found[0][0])
    measured = len({case.occasion(level.time) for level in likelihood.levels})
    if (informed := max(d, len(case.effects) + measured * len(case.varying))) > MAX_INFORMED:
        raise ValueError(
            f"Patient {case.patient.id}: levels in {measured} occasions bear on {informed} random "
            f"effects, but the limit is {MAX_INFORMED}. Use longer occasions, or fewer levels."
        )
    grade = FEW if case.occasions else max(d, 3) if coarse else d
    accuracy, size = ACCURACY[grade], FIRST_SIZE[grade]
    cores = [Bell(point, np.linalg.cholesky(cov), 1 / len(found)) for point, cov in found]
    draws, split = Sampler(likelihood, basis, cores, 256 * d).draws(), False
    if d < len(top) <= MAX_INFORMED and draws.effective_size() < len(draws.weights) / 20:
        return sample(likelihood, coarse, True)  # it curves into directions left to the prior
    for _ in range(12):  # in many dimensions the bulk can lie far from the mode: move towards it
        if d <= FEW or draws.effective_size() > len(draws.weights) / 8:
            break
        capped = np.minimum(draws.weights, np.sort(draws.weights)[-150])
        cores = matched(cores, draws._replace(weights=capped / capped.sum()), split)
        draws = Sampler(likelihood, basis, cores, 256 * d).draws()
    while size <= min(MAX_SIZE, MAX_NUMBERS / len(top)):
        cores = matched(cores, draws, split)
        sampler = Sampler(likelihood, basis, cores, size, accuracy)
        draws = sampler.draws()
        # A forecast can look along a curved ridge in ways that the check does not: leave a margin.
        if sampler.trusts(draws, margin=1 if len(cores) <= len(found) else 0.75):
            return top, sampler
        # If most draws are wasted, the posterior is no bell: cover it with more, smaller ones.
        split = draws.effective_size() < 0.8 * size and 2 * len(cores) <= MAX_BELLS and d <= FEW
        size *= 1 if split else 2
    raise ValueError(modes.TOO_HARD.format(case.patient.id))


def matched(cores: list[Bell], draws: Draws, split: bool) -> list[Bell]:
    """Give each bell the weight, mean and covariance of its own points, or of each half of them."""
    claims, bells = np.array([core.share * core.density(draws.points) for core in cores]), []
    for core, own in zip(cores, draws.weights * claims / claims.sum(axis=0), strict=True):
        longest = np.linalg.svd(core.root)[0][:, 0]
        side = longest @ draws.points > longest @ core.centre
        for weights in (own * side, own * ~side) if split else (own,):
            if (share := weights.sum()) > 1e-12:
                centre, cov = moments(draws.points, weights / share)
                # The fewer the points that count, the more the bell keeps of its old shape.
                few, old = weights @ weights / share**2, core.root @ core.root.T
                kept = 0 if len(old) <= FEW else 1 - 1 / (1 + 2 * few * old.size)
                cov += few * old + kept * (old - cov)
                bells.append(Bell(centre, np.linalg.cholesky(cov), share))
    return bells


def disagreement(draws: Draws) -> float:
    """The most that the two sets differ in a probability, looking along several directions.

    Together they are off by about half as much, and so seldom by more than this.
    """
    centre, cov = moments(draws.points, draws.weights)
    directions = student_points(len(centre), 8, 1).T
    directions = directions / np.sqrt(np.vecdot(directions, directions))[:, None]
    gaps, halves = [], draws.weights.reshape(2, -1)
    for direction in 10 * directions @ np.linalg.inv(np.linalg.cholesky(cov)):
        places = direction @ draws.points + (32 - direction @ centre)
        bins = places.clip(0, 64, out=places).astype(np.intp).reshape(2, -1)
        one, other = (np.bincount(bins[n], halves[n], 65).cumsum() for n in (0, 1))
        gaps += [abs(one / one[-1] - other / other[-1]).max(), abs(one[-1] - other[-1])]
    return float(np.max(gaps))


@lru_cache(maxsize=256)
def student_points(d: int, count: int, scramble: int) -> Array:
    """Scrambled Sobol points, made normal, and then stretched outwards into a Student t."""
    normal = normal_points(d, count, scramble)
    square = (normal**2).sum(axis=0)
    return normal * np.sqrt(d * fdtri(d, degrees(d), chdtr(d, square)) / square)


@lru_cache(maxsize=32)
def further_points(d: int, count: int, half: int) -> Array:
    return normal_points(d, count, 1000 * d + half).astype(np.float32)


def normal_points(d: int, count: int, scramble: int) -> Array:
    from scipy.stats import qmc  # slow to import, and needed only here

    return ndtri(qmc.Sobol(d, rng=scramble).random(count) + 2.0**-31).T.copy()


def moments(points: Array, weights: Array) -> tuple[Array, Array]:
    deviations = points - (centre := points @ weights)[:, None]
    deviations *= np.sqrt(weights)
    return centre, deviations @ deviations.T
