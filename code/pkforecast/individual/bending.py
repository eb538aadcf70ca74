"""Bend a bell's points, so that they follow a posterior that is not quite a bell.

Each occasion with levels spoils a bell's fit a little, and the losses multiply: after 40, hardly a
point counts. But each flaw is local. So a bend shifts, stretches and skews every coordinate, by
amounts that depend only on the lasting effects, which come first, and on the coordinate before it.
Nothing depends on a later coordinate, so the change in volume is just the product of the slopes.
"""

import numpy as np

from pkforecast._support.checks import Array


def bend(u: Array, amounts: Array, lasting: int) -> tuple[Array, Array]:
    """The points `u` after one bend, and the log of how much it swells the volume around each."""
    first, curve, slope = _terms(u, lasting)
    (shift, follow, stretch), (arch, flare, skew) = amounts[:3] @ first, amounts[3:, :, :1]
    shift[1:] += follow[1:] * u[:-1] + arch[1:] * curve[:-1]
    stretch[1:] += flare[1:] * u[:-1]
    skew = np.tanh(6 * skew) / 6  # so that no slope falls to zero
    return shift + np.exp(stretch) * (u + skew * curve), (stretch + np.log(1 + skew * slope)).sum(0)


def evening(u: Array, logs: Array, lasting: int) -> Array:
    """The amounts of the bend that best evens out these log weights.

    A small move m of a coordinate u takes u m - dm/du from a log weight: this is a regression.
    """
    from scipy.sparse.linalg import LinearOperator, lsqr  # slow to import, and needed only here

    middle, high = np.quantile(logs, [0.5, 0.84])
    logs = np.maximum(logs - middle, 4 * (middle - high))  # the hopeless must not steer the fit
    unit = max(1, high - middle)  # a weight that is too high does more harm than a low one
    logs = np.expm1(0.3 * np.minimum(logs / unit, 5)) * unit / 0.3
    logs = (logs - logs.mean()) / max(1, logs.std() / 3)  # a long way takes several steps
    first, curve, slope = _terms(u, lasting)
    before, arch = (np.pad(rows[:-1], [(1, 0), (0, 0)]) for rows in (u, curve))
    spread = u * u - 1
    moves = np.vstack([u, u * before, spread, u * arch, spread * before, u * curve - slope])
    # The first three moves may use the lasting effects, but only those that come earlier.
    used = np.vstack([np.tri(len(u), lasting + 1)] * 3 + [np.zeros((3 * len(u), lasting + 1))])
    used[:, 0] = 1
    gains = LinearOperator(
        (len(logs), used.size),
        lambda x: ((used * x.reshape(used.shape)).astype(u.dtype).T @ moves * first).sum(0),
        lambda y: used * (moves @ (first * y).astype(u.dtype).T),
    )
    return lsqr(gains, logs, iter_lim=6)[0].reshape(6, len(u), -1).astype(u.dtype)


def _terms(u: Array, lasting: int) -> tuple[Array, Array, Array]:
    """Ones and the lasting effects; and a parabola that straightens out, with its slope."""
    root = np.sqrt(9 + u * u)  # the parabola has its mean taken off, which speeds the regression
    return np.vstack([np.ones_like(u[:1]), u[:lasting]]), 6 * root - 18.9, 6 * u / root
