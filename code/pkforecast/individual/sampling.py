"""Importance sampling: Chapter 1's weighted particles, for any posterior (Section 1.12).

Put particles where the posterior is, by drawing them from a *proposal* g that we can draw from,
and correct for having done so with the weights

    weight = prior * likelihood / g.

The mean weight estimates the evidence. Our proposal is a mixture of bells: one at each mode, a
wider one there for the tails, and the prior, in case we have missed something. The draws are
quasi-random: spread more evenly than random ones, and the same every time. We draw two
independent sets, and go on until they agree. Points are columns, in units of prior SDs.

Occasions add many dimensions, of which the levels inform only a few. The bells cover those few,
and the rest are drawn from the prior. Where they inform many, the bells are bent to fit, and their
points are moved onto the ridge.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pkforecast._support.checks import Array
from pkforecast.individual import modes
from pkforecast.individual.bells import FEW, Bell, further_points, student_points
from pkforecast.individual.likelihood import Likelihood
from pkforecast.individual.ridge import Ridge

# By the number of random effects: the error allowed in a probability, and the first size to try.
ACCURACY = {1: 0.002, 2: 0.002, 3: 0.005, 4: 0.005, 5: 0.01, 6: 0.01}
FIRST_SIZE = {1: 2**12, 2: 2**14, 3: 2**13, 4: 2**14, 5: 2**13, 6: 2**13}
MAX_SIZE, MAX_BELLS, MAX_NUMBERS, MAX_INFORMED = 2**18, 32, 2**24, 100
MANY = 12  # dimensions; in more, a bell is always bent
LOOSE = 0.2  # a lasting effect with more posterior SD than this can curve the ridge
BLOCK = 2**13  # points at a time, to fit the cache
ENOUGH = 10_000  # effective draws, for the directions that are left to the prior


class Draws(NamedTuple):
    """Points, weights that sum to one, and the log of the density's integral."""

    points: Array
    weights: Array
    log_evidence: float

    def effective_size(self) -> float:
        return float(1 / (self.weights @ self.weights))

    def efficiency(self) -> float:
        return self.effective_size() / len(self.weights)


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
        """The cores, and cover for the tails. Bent cores have long tails of their own."""
        d, unbent = len(self.cores[0].centre), not self.cores[0].lasting
        wide = [Bell(core.centre, 3 * core.root, core.share / 4) for core in self.cores]
        return self.cores + [*wide, Bell(np.zeros(d), np.eye(d), 1 / 16)] * unbent

    @lru_cache(maxsize=8)  # noqa: B019  # redrawn when wanted, so that many fits take no memory
    def draws(self) -> Draws:
        """Two independent sets of weighted points, one after the other."""
        bells = self.bells()
        drawn = (b.draw(self.size, 2 * i + half) for half in (0, 1) for i, b in enumerate(bells))
        points, relief = map(np.hstack, zip(*drawn, strict=True))
        z, start = self.whole(points), 0
        for bell in bells * 2:  # in the order in which they were drawn
            size = min(count := bell.count(self.size), BLOCK)
            for own in (slice(i, i + size) for i in range(start, start + count, size)):
                if bell.ridge and bell.ridge.steps and self.basis is not None:
                    z[:, own] += bell.ridge.offset(z[:, own])
                    points[:, own] = self.basis.T @ z[:, own]
                if bell.ridge:  # its own density takes the place of the unbent one in `crowding`
                    relief[own] += np.log(bell.density(points[:, own]))
            start += count

        def log_weight(block: Array, z: Array) -> Array:
            crowding = sum(2 * bell.count(self.size) * bell.density(block) for bell in bells)
            return self.likelihood(z) + modes.log_prior(block) - np.log(crowding)  # N times g

        blocks = 1 + points.shape[1] // BLOCK
        parts = (np.array_split(array, blocks, axis=1) for array in (points, z))
        log_weights = np.concatenate(list(map(log_weight, *parts))) + relief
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
        # Two sets of bent points differ reliably, by twice their joint error. `worth` is how
        # many random draws would do as well, since Sobol points avoid 0.6 of the variance.
        size = draws.effective_size()
        worth = 1 / (1 / size - 0.6 / len(draws.weights))
        allowed = margin * self.accuracy * (2 if self.cores[0].lasting and worth > 25_000 else 1)
        return size >= (9 if self.basis is None else enough) and disagreement(draws) <= allowed


def climb(likelihood: Likelihood) -> tuple[Array, Array | None, list[modes.Mode]]:
    """The highest mode, the directions to sample along (None: all), and the modes along those."""
    d = len(likelihood.case.effects)
    survey = 2 * student_points(d, 256, 0)
    best = survey[:, np.argsort(-likelihood(survey) - modes.log_prior(survey))[: 2 * d]]
    # Two rates that can swap roles ("flip-flop") give a second mode, so those need more starts.
    swaps = likelihood.case.structure in ("oral", "two-phase")
    if likelihood.case.occasions:
        more = min(12 * d, 3000 // likelihood.dimensions)  # a start's cost grows as their square
        starts = np.hstack([best, survey[:, :more]]) if swaps else best[:, :2]
        return modes.find_informed_modes(likelihood, starts)
    found = modes.find_modes(likelihood, np.hstack([best, survey[:, : (12 if swaps else 4) * d]]))
    return found[0][0], None, found


def sample(likelihood: Likelihood, coarse: bool) -> tuple[Array, Sampler]:
    """The highest mode, and a sampler that has passed its check. If `coarse`, 0.005 will do."""
    top, basis, found = climb(likelihood)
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
    sampler, split = Sampler(likelihood, basis, cores, 256 * d, accuracy), False
    poor = 1 / 8 if d <= FEW else 0.6  # in few dimensions, splitting a bell will usually do
    if basis is not None and (d > MANY or sampler.draws().efficiency() < poor):
        sampler = in_time_order(sampler, basis)
        for _ in range(7 if sampler.cores[0].lasting else 0):  # on small trial sets
            if sampler.draws().efficiency() < 0.6:
                sampler = replace(sampler, cores=bent(sampler))
    while size <= min(MAX_SIZE, MAX_NUMBERS / len(top)):
        may_bend = sampler.cores[0].lasting > 0
        cores = bent(sampler) if may_bend else matched(sampler.cores, sampler.draws(), split)
        draws = (sampler := replace(sampler, cores=cores, size=size)).draws()
        # A forecast can look along a curved ridge in ways that the check does not: leave a margin.
        if sampler.trusts(draws, margin=1 if len(cores) <= len(found) else 0.75):
            return top, sampler
        # If most draws are wasted, the posterior is no bell: cover it with more, smaller ones.
        few = len(draws.points) <= FEW
        split = draws.effective_size() < 0.8 * size and 2 * len(cores) <= MAX_BELLS and few
        size *= 1 if split else 2
    raise ValueError(modes.TOO_HARD.format(case.patient.id))


def in_time_order(sampler: Sampler, informed: Array) -> Sampler:
    """The bells on axes that suit the bends: all of them, unless there are too many.

    The lasting effects come first, from the loosest down, and then the occasions in turn.
    """
    likelihood, root = sampler.likelihood, sampler.likelihood.case.root
    n, lasting, order = len(informed), len(root), np.arange(len(informed))
    if n <= MAX_INFORMED:  # in each occasion, what the levels do not inform comes first
        outside = np.eye(n) - (inside := informed @ informed.T)
        basis = np.linalg.eigh(inside * order @ inside + outside * (order - 0.9) @ outside)[1]
    else:
        basis = informed @ np.linalg.eigh(informed.T * order @ informed)[1]
    axes, sds, _ = np.linalg.svd(root @ informed[:lasting] @ sampler.cores[0].root)
    basis[:lasting, :lasting] = np.linalg.qr(root.T @ axes)[0]
    basis, cores = modes.signed(basis), []
    turn, (held, free) = basis.T @ informed, np.hsplit(basis, [sum(sds > LOOSE)])
    for centre, root, share, *_ in sampler.cores:
        cov = np.eye(len(turn)) + turn @ (root @ root.T - np.eye(len(root))) @ turn.T
        bell = Bell(turn @ centre, np.linalg.cholesky(cov), share, lasting * (len(turn) > FEW))
        if bell.lasting:
            far = np.where(np.arange(len(turn)) < lasting, 1.5, 1)  # to try the ridge's ends
            trial = basis @ bell._replace(root=far * bell.root).draw(512, 0)[0]
            bell = bell._replace(ridge=Ridge(likelihood, informed @ centre, trial, held, free))
        cores.append(bell)
    return replace(sampler, basis=basis, cores=cores, size=2048 * len(cores))


def bent(sampler: Sampler) -> list[Bell]:
    """Give each bell the weight of its own points, and a bend fitted to the first of them."""
    ends = np.cumsum([core.count(sampler.size) for core in sampler.cores])
    owns, bells = np.hsplit(sampler.draws().weights.reshape(2, -1), ends)[:-1], []
    for i, (core, own) in enumerate(zip(sampler.cores, owns, strict=True)):
        u = np.hstack([core.standard(sampler.size, 2 * i + half)[:, :8192] for half in (0, 1)])
        share = max(own.sum() / sum(map(np.sum, owns)), 0.01)
        bells.append(core.bent(u, own[:, :8192].ravel())._replace(share=share))
    return bells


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
                cov += few * old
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


def moments(points: Array, weights: Array) -> tuple[Array, Array]:
    deviations = points - (centre := points @ weights)[:, None]
    deviations *= np.sqrt(weights)
    return centre, deviations @ deviations.T
