"""Small pieces that exercises in several parts share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from pkcourse.exercise import Mistake, Rng, half_up, require, tidy

Z95 = float(ndtri(0.95))  # 1.645: a one-sided 95% limit, or the end of a central 90% interval
Z975 = float(ndtri(0.975))  # 1.960

# Wide enough for z-scores rounded to two places and looked up in a table.
TABLE_TOLERANCE = 0.02


def three_weights(rng: Rng) -> list[float]:
    """Three different multiples of 0.05 that sum to one, largest first."""
    small, middle = int(rng.integers(2, 6)), int(rng.integers(4, 8))
    require(small < middle < 20 - small - middle)
    return [tidy(share / 20) for share in (20 - small - middle, middle, small)]


def upper_tail(threshold: ArrayLike, mean: ArrayLike, sd: ArrayLike) -> np.ndarray:
    """The probability that a normal variable exceeds ``threshold``."""
    return ndtr(np.subtract(mean, threshold) / np.asarray(sd))


def normalised(values: ArrayLike) -> np.ndarray:
    return np.asarray(values) / np.sum(values)


def weighted_sum(weights: ArrayLike, values: ArrayLike, spec: str = ".3f") -> str:
    """Write out a weighted sum, term by term, for a worked solution."""
    terms = zip(np.asarray(weights), np.asarray(values), strict=True)
    return " + ".join(f"{weight:g} × {half_up(value):{spec}}" for weight, value in terms)


def variance_for_sd(variance: float) -> Mistake:
    feedback = "That is the variance. The question asks for a standard deviation."
    return Mistake("variance for SD", variance, feedback)
