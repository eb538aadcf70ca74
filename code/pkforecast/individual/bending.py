"""Bend a bell's points, so that they follow a posterior that is not quite a bell.

Each occasion with levels spoils a bell's fit a little, and the losses multiply: after 40, hardly a
point counts. But each flaw is local. So a bend shifts, stretches and skews every coordinate, by
amounts that depend only on the lasting effects, which come first, and on the coordinate before it.
Nothing depends on a later coordinate, so the change in volume is just the product of the slopes.
"""

import numpy as np

from pkforecast._support.checks import Array

# For each of the six moves in `bend`, the highest power of the lasting effects that it may use.
CURVED, STRAIGHT = np.array([[2, 1, 0, 1, 0, 0], [1, 0, -1, 0, -1, -1]])[..., None, None]


def bend(u: Array, amounts: Array, lasting: int) -> tuple[Array, Array]:
    """The points `u` after one bend, and the log of how much it swells the volume around each."""
    products, curve, slope = _terms(u, lasting)
    shift, follow, arch, stretch, flare, skew = amounts @ products
    shift[1:] += follow[1:] * u[:-1] + arch[1:] * curve[:-1]
    stretch[1:] += flare[1:] * u[:-1]
    skew = np.tanh(6 * skew[:, :1]) / 6  # so that no slope falls to zero
    return shift + np.exp(stretch) * (u + skew * curve), (stretch + np.log(1 + skew * slope)).sum(0)


def evening(u: Array, logs: Array, lasting: int, may_slide: bool) -> tuple[Array, bool]:
    """The bend that best evens out these log weights, and whether it keeps lines straight.

    A small move m of a coordinate u takes u m - dm/du from a log weight: this is a regression.
    """
    from scipy.sparse.linalg import LinearOperator, lsqr  # slow to import, and needed only here

    middle, high = np.quantile(logs, [0.5, 0.84])
    logs = np.maximum(logs - middle, 4 * (middle - high))  # the hopeless must not steer the fit
    if not (straight := bool(may_slide and logs.std() > 2)):  # from afar, curves fit only noise
        unit = max(1, high - middle)  # a weight that is too high does more harm than a low one
        logs = np.expm1(0.3 * np.minimum(logs / unit, 5)) * unit / 0.3
    logs = (logs - logs.mean()) / max(1, logs.std() / 3)  # a long way takes several steps
    products, curve, slope = _terms(u, lasting)
    before, arch = (np.pad(rows[:-1], [(1, 0), (0, 0)]) for rows in (u, curve))
    spread = u * u - 1
    moves = np.vstack([u, u * before, u * arch, spread, spread * before, u * curve - slope])
    i, j = np.tril_indices(lasting + 1)
    used = np.sign(i) + np.sign(j) <= (STRAIGHT if straight else CURVED)
    used = (used & (i <= np.arange(len(u))[:, None])).reshape(len(moves), -1)
    gains = LinearOperator(
        (len(logs), used.size),
        lambda x: ((used * x.reshape(used.shape)).astype(u.dtype).T @ moves * products).sum(0),
        lambda y: used * (moves @ (products * y).astype(u.dtype).T),
    )
    return lsqr(gains, logs, iter_lim=10)[0].reshape(6, len(u), -1).astype(u.dtype), straight


def _terms(u: Array, lasting: int) -> tuple[Array, Array, Array]:
    """Products of the lasting effects, and a parabola that straightens out, with its slope."""
    first, (i, j) = np.vstack([np.ones_like(u[:1]), u[:lasting]]), np.tril_indices(lasting + 1)
    root = np.sqrt(9 + u * u)  # each term has about its mean taken off, which speeds the regression
    return first[i] * first[j] - ((i == j) & (i > 0))[:, None], 6 * root - 18.9, 6 * u / root
