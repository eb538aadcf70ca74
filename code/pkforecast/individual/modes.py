"""Find the modes of a log density: Newton's method, from many starts at once.

Points are columns, in units of prior SDs. One start is not enough, since a posterior can have a
second mode that holds a few per cent of the probability. Occasions bring too many dimensions for
Newton's method, so there the Gauss-Newton method takes the curvature from the residuals' slopes.
"""

from collections.abc import Callable

import numpy as np

from pkforecast._support.checks import Array
from pkforecast._support.mixtures import Rows
from pkforecast.individual.likelihood import Likelihood

Mode = tuple[Array, Array]  # a peak, and the covariance of the normal curve that fits its top
STRIDES = np.array([0, 1, 2, 4, 0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4])[:, None]
TOO_HARD = (
    "Patient {}: the posterior could not be integrated accurately. This happens when levels are "
    "far more precise than the prior yet cannot tell the parameters apart, or are far from "
    "anything the model predicts. Check the units and the error SD, or let fewer parameters vary, "
    "or less often."
)


def log_prior(z: Array) -> Array:
    return -0.5 * (np.einsum("dk,dk->k", z, z) + len(z) * np.log(2 * np.pi))


def find_modes(likelihood: Likelihood, starts: Array) -> list[Mode]:
    """The modes that matter, highest first."""
    points, d, h = starts.T.copy(), len(starts), 5e-5
    one, other = h * np.eye(d)[:, None], h * np.eye(d)
    corners = np.reshape([one + other, one - other, other - one, -one - other], (-1, d))
    covs = np.empty((len(points), d, d))

    def step(moving: Rows) -> Array:
        # Central differences, from the four corners of a small square for each pair of effects.
        nearby = _heights(likelihood, points[moving, None] + corners).reshape(-1, 4, d, d)
        up, left, right, down = nearby.swapaxes(0, 1)
        gradient = (up - down).diagonal(axis1=1, axis2=2) / (4 * h)
        curvatures, axes = np.linalg.eigh((left + right - up - down) / (4 * h * h))
        # With positive curvatures, every Newton step leads uphill.
        covs[moving] = axes / np.clip(abs(curvatures), 0.1, 1e12)[:, None] @ axes.mT
        return gradient[:, None] @ covs[moving]

    return _modes(points, _ascend(likelihood, points, step), covs)


def find_informed_modes(likelihood: Likelihood, starts: Array) -> tuple[Array, Array, list[Mode]]:
    """The highest mode, the directions that the levels inform, and the modes along those.

    The directions are orthonormal columns. In every other one, the posterior is still the prior.
    """
    d, n = len(starts), likelihood.dimensions
    points = np.pad(starts.T, [(0, 0), (0, n - d)])
    slopes = np.zeros((len(points), len(likelihood.levels), n))  # of each residual

    def step(moving: Rows) -> Array:
        found = likelihood.slopes(points[moving])
        gradient, slopes[moving] = found[:, :1] - points[moving, None], found[:, 1:]
        _, s, axes = np.linalg.svd(slopes[moving], full_matrices=False)
        return gradient - gradient @ axes.mT * (s**2 / (1 + s**2))[:, None] @ axes

    heights = _ascend(likelihood, points, step)
    kept = heights > heights.max() - 50
    points, heights, slopes = points[kept], heights[kept], slopes[kept]
    _, s, axes = np.linalg.svd(np.vstack([np.eye(d, n), *slopes]), full_matrices=False)
    basis = signed(axes[s > 0.01].T)
    covs = np.linalg.inv(np.eye(basis.shape[1]) + (slopes @ basis).mT @ (slopes @ basis))
    return points[heights.argmax()], basis, _modes(points @ basis, heights, covs)


def signed(axes: Array) -> Array:
    """Columns turned to face a fixed way. Otherwise rounding error would pick each one's sign."""
    return axes * np.sign(np.sqrt(np.arange(2, len(axes) + 2)) @ axes)


@np.errstate(all="ignore")
def _ascend(likelihood: Likelihood, points: Array, step: Callable[[Rows], Array]) -> Array:
    """Move each row of `points` uphill until it stops, trying every step at several lengths."""
    heights, moving = np.empty(len(points)), np.arange(len(points))
    for _ in range(500):
        way = step(moving)
        longest = np.maximum(np.sqrt(np.vecdot(way, way)) / 2, 1)[:, None]
        reached = _heights(likelihood, trials := points[moving, None] + STRIDES * way / longest)
        points[moving] = trials[np.arange(len(moving)), reached.argmax(axis=1)]
        heights[moving] = reached.max(axis=1)
        behind = heights.max() - 1000 - heights[moving]  # so far behind, a start must catch up fast
        moving = moving[heights[moving] - reached[:, 0] > np.maximum(behind / 100, 1e-7)]
        if not len(moving):
            break
    if heights[moving].max(initial=-np.inf) > heights.max() - 50 or heights.max() < -1e9:
        raise ValueError(TOO_HARD.format(likelihood.case.patient.id))
    return heights


def _heights(likelihood: Likelihood, trials: Array) -> Array:
    z = trials.reshape(-1, trials.shape[-1]).T
    return (likelihood(z) + log_prior(z)).reshape(len(trials), -1)


def _modes(points: Array, heights: Array, covs: Array) -> list[Mode]:
    """Highest first, without those within an SD of a higher one, or too light to matter."""
    masses = heights + np.linalg.slogdet(covs)[1] / 2  # Laplace's approximation
    left, kept = np.argsort(-heights, kind="stable"), []
    while len(left):
        kept.append(top := left[0])
        gaps = points[left] - points[top]
        apart = np.vecdot(gaps @ np.linalg.inv(covs[top]), gaps) > 1
        left = left[apart & (heights[left] > heights[top] - 50)]
    lightest = min(masses[kept].max() - 16, masses[kept[0]])
    return [(points[n], covs[n]) for n in kept if masses[n] >= lightest]
