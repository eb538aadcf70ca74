"""The numerics behind `Forecast` and its CRPS: many mixtures, evaluated a block at a time.

Parameters have shape (mixtures, components). Points come as flat arrays: `rows[i]` says which
mixture point `i` belongs to.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from pkforecast._support.checks import Array

Rows = NDArray[np.intp]

# Blocks of this many numbers fit the processor's cache, and keep memory bounded.
BLOCK = 2**14
HALLEY_STEPS = 24
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(5)


def in_blocks(function: Callable[..., Array], components: int, *points: NDArray) -> Array:
    """Apply `function` to slices of the `points` arrays, and join the results."""
    size = max(1, BLOCK // components)
    if len(points[0]) <= size:
        return function(*points)
    starts = range(0, len(points[0]), size)
    return np.concatenate([function(*(p[i : i + size] for p in points)) for i in starts], axis=-1)


def unlog(x: Array, log: bool | NDArray[np.bool_]) -> Array:
    return x if log is False else np.exp(x, out=np.array(x, dtype=float), where=log)


class Mixtures(NamedTuple):
    """`log` says which components are log-normal: none, all, or those marked."""

    means: Array
    sds: Array
    weights: Array
    log: bool | NDArray[np.bool_]

    def pick(self, index: Any) -> "Mixtures":
        log = self.log if isinstance(self.log, bool) else self.log[index]
        return Mixtures(self.means[index], self.sds[index], self.weights[index], log)

    @np.errstate(all="ignore")
    def z_scores(self, y: Array) -> Array:
        """(y - mean) / sd. For a point mass that is +inf from the mass on, -inf before it."""
        gaps = y - self.means
        if self.log is not False:
            gaps = np.where(self.log, np.log(np.maximum(y, 0)) - self.means, gaps)
            if not self.sds.all():  # compared as given, since log(exp(x)) can fall short of x
                gaps = np.where(self.sds > 0, gaps, y - unlog(self.means, self.log))
        z = gaps / self.sds
        z[np.isnan(z)] = np.inf
        return z

    def tail(self, y: Array, side: Array | int) -> Array:
        """The probability up to y if `side` is 1, and beyond y if it is -1."""
        return np.minimum(np.vecdot(ndtr(side * self.z_scores(y)), self.weights), 1)

    @np.errstate(all="ignore")
    def log_density(self, y: Array) -> tuple[Array, Array]:
        """The log density at y, and each component's share of the density."""
        means, sds, weights, log = self
        terms = np.log(weights) - np.log(sds) - 0.5 * self.z_scores(y) ** 2
        if log is not False:
            terms -= np.where(log, np.log(y), 0)
        terms[np.isnan(terms)] = -np.inf
        if not sds.all():
            terms[(sds == 0) & (weights > 0) & (y == unlog(means, log))] = np.inf
        largest = np.nan_to_num(terms.max(axis=1), posinf=0, neginf=0)
        terms = np.exp(terms - largest[:, None])
        total = terms.sum(axis=1)
        return largest + np.log(total / np.sqrt(2 * np.pi)), terms / total[:, None]


def quantiles(every: Mixtures, rows: Rows, p: Array) -> Array:
    """Return the least y at which each mixture's CDF reaches p."""
    # Work in the nearer tail, where a probability keeps all its digits.
    side = np.where(p > 0.5, -1.0, 1.0)
    tail = np.minimum(p, 1 - p)
    y = np.full(len(p), np.nan)

    def solve(method: Callable[..., Array], suits: NDArray[np.bool_] | bool) -> None:
        if np.count_nonzero(todo := suits & np.isnan(y)):
            y[todo] = method(every, rows[todo], side[todo], tail[todo])

    # Halley's method needs a smooth mixture, with all its components on one scale.
    one_scale = isinstance(every.log, bool) or (every.log == every.log[:, :1]).all(axis=1)
    solve(_halley, ((every.sds.min(axis=1) > 0) & one_scale)[rows] & (tail > 0))
    if np.isnan(y).any():
        solve(_count_steps, (tail == 0) | (every.sds.max(axis=1)[rows] == 0))
        solve(_bisect, True)
    return y


@np.errstate(all="ignore")
def _halley(every: Mixtures, rows: Rows, side: Array, tail: Array) -> Array:
    """Solve ndtri(F(x)) = ndtri(p) by Halley's method; give NaN where it does not settle.

    On that scale a normal CDF is a straight line and a mixture's is nearly one, so two or three
    steps are usually enough. A bracket round the root catches any step that goes astray.
    """
    means, sds, weights, log = every
    log = log if isinstance(log, bool) else log[rows, 0]
    narrowest, widest = sds.min(axis=1), sds.max(axis=1)
    sharpness = narrowest[:, None] / sds  # derivatives per narrowest SD cannot overflow
    heights = weights * sharpness
    bends = -heights * sharpness

    def tail_and_slopes(rows: Rows, side: Array, x: Array) -> Array:
        z = (x[:, None] - means.take(rows, 0)) / sds.take(rows, 0)
        area = np.vecdot(ndtr(z * side[:, None]), weights.take(rows, 0))
        bells = np.exp(-0.5 * z * z)
        density = np.vecdot(bells, heights.take(rows, 0))
        return np.array([area, density, np.vecdot(bells * z, bends.take(rows, 0))])

    target = side * ndtri(tail)
    unit = narrowest[rows]
    reach = target * unit, target * widest[rows]
    low = means.min(axis=1)[rows] + np.minimum(*reach)
    high = means.max(axis=1)[rows] + np.maximum(*reach)
    # Start from the normal distribution with the same mean and variance.
    centre = np.vecdot(weights, means)
    spread = np.sqrt(np.vecdot(weights, sds**2 + (means - centre[:, None]) ** 2))
    x = np.fmin(np.fmax(centre[rows] + spread[rows] * target, low), high)

    roots, todo = np.full(len(x), np.nan), np.arange(len(x))
    for _ in range(HALLEY_STEPS):
        area, density, bend = in_blocks(tail_and_slopes, means.shape[1], rows, side, x)
        probit = side * ndtri(np.minimum(area, 1))
        slope = density * np.exp(0.5 * probit**2)
        miss = probit - target
        newton = miss / slope
        correction = 1 - 0.5 * newton * (bend / density + probit * slope)
        proposal = x - unit * newton / np.maximum(correction, 0.5)
        # The error left after a step is about its cube, so a small step needs no second look.
        done = np.abs(newton) * (1 + np.abs(target)) < 2e-4
        roots[todo[done]] = proposal[done]
        (left,) = (~done).nonzero()
        if not len(left):
            break
        short = miss < 0
        low, high = np.where(short, x, low), np.where(short, high, x)
        x = np.where((low < proposal) & (proposal < high), proposal, (low + high) / 2)
        if len(left) < len(todo):
            state = todo, rows, side, target, unit, low, high, x
            todo, rows, side, target, unit, low, high, x = (array[left] for array in state)
    return unlog(roots, log)


def _count_steps(every: Mixtures, rows: Rows, side: Array, tail: Array) -> Array:
    """Quantiles of point masses, counted from the nearer end. A bell counts as its own far end."""
    # The slack lets eight weights of 0.1 reach 0.8, although in floating point they do not.
    p, y = tail * (1 - side * 1e-13), np.empty(len(rows))
    for row, sign in set(zip(rows, side, strict=True)):
        asked, (means, sds, w, log) = (rows == row) & (side == sign), every.pick(row)
        places = sign * unlog(np.where(sds > 0, -sign * np.inf, means), log)[w > 0]
        y[asked] = np.quantile(places, p[asked], weights=w[w > 0], method="inverted_cdf")
    return side * y


def _bisect(every: Mixtures, rows: Rows, side: Array, tail: Array) -> Array:
    """The slow, sure way: halve the list of all floating-point numbers until one is left."""

    def nth_float(n: NDArray[np.int64]) -> Array:
        return np.sign(n) * np.abs(n).view(np.float64)

    def find(rows: Rows, side: Array, tail: Array) -> Array:
        high = np.full(len(rows), np.inf).view(np.int64)
        low, picked = -high, every.pick(rows)
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)  # the sum could overflow
            reached = side * (picked.tail(nth_float(middle)[:, None], side[:, None]) - tail) >= 0
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return nth_float(high)

    return in_blocks(find, every.means.shape[1], rows, side, tail)


def squared_error(mixture: Mixtures, observed: Array) -> Array:
    """For one mixture, the integral of F² up to each observed value and of (1 - F)² beyond it."""
    means, sds, weights, marks = mixture.pick(mixture.weights > 0)
    log = np.full(means.shape, marks, dtype=bool)
    # Each component asks for panels about an SD wide. Rounding the widths to powers of two lets
    # overlapping components share them, and a point mass asks for one edge only.
    sds = np.where(sds > 1e-14 * abs(means), sds, 0)
    low, high = means - 6 * sds, means + (6 + log * sds) * sds
    smooth = sds > 0
    width = 2 ** np.ceil(np.log2(np.minimum(sds, np.where(log, 0.5, np.inf))[smooth]))
    first, last = np.floor(low[smooth] / width), np.ceil(high[smooth] / width)
    owner, offset = _ranges((last - first + 1).astype(int))
    edges = unlog((first[owner] + offset) * width[owner], log[smooth][owner])
    edges = np.unique(np.concatenate([edges, unlog(means, log)[~smooth], observed]))
    y = (edges[:-1, None] + np.diff(edges)[:, None] * (NODES + 1) / 2).ravel()

    # A component adds nothing to F below its range, and its whole weight above it.
    start, stop = y.searchsorted(unlog(low, log)), y.searchsorted(unlog(high, log))
    cdf = np.bincount(stop, weights, len(y) + 1).cumsum()[:-1]
    blocks = 1 + (stop - start).sum() // 200_000
    for block in np.array_split(np.arange(len(means)), blocks):
        owner, offset = _ranges((stop - start)[block])
        k = block[owner]
        at = start[k] + offset
        z = (np.log(y[at], out=y[at], where=log[k]) - means[k]) / sds[k]
        cdf += np.bincount(at, weights[k] * ndtr(z), len(y))
    panels = np.reshape([cdf**2, (1 - cdf) ** 2], (2, len(edges) - 1, len(NODES))) @ NODE_WEIGHTS
    below, above = np.pad(panels * np.diff(edges) / 2, [(0, 0), (1, 1)])
    return (below.cumsum()[:-1] + above[::-1].cumsum()[-2::-1])[edges.searchsorted(observed)]


def _ranges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair (i, j) with j < counts[i]."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
