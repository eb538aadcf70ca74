"""Concentration against time (Section P.2), and response against exposure (Chapter 2).

These are the formulas that a forecast pushes its particles through. All arguments broadcast, so
an array of clearances gives one prediction for each particle. Where the result curves as a
parameter changes, the mean prediction is not the prediction at the mean.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from pkforecast._support.checks import Array, finite, non_negative, positive


def bolus(time: ArrayLike, dose: ArrayLike, clearance: ArrayLike, volume: ArrayLike) -> Array:
    r"""Concentration (mg/L) at `time` (h) after an intravenous `dose` (mg), in one compartment.

    .. math:: C(t) = \frac{D}{V} \exp\left(-\frac{CL}{V} t\right)

    `clearance` is in L/h and `volume` in L. Before the dose the concentration is zero.

    >>> print(bolus(8, dose=400, clearance=[4, 6, 8], volume=40).round(3))
    [4.493 3.012 2.019]
    """
    time, volume = finite("time", time), positive("volume", volume)
    rate = non_negative("clearance", clearance) / volume
    return non_negative("dose", dose) / volume * np.exp(-rate * np.maximum(time, 0)) * (time >= 0)


def half_life(clearance: ArrayLike, volume: ArrayLike) -> Array:
    r"""The half-life :math:`\ln 2 \cdot V / CL` in h, for `clearance` in L/h and `volume` in L.

    >>> print(f"{half_life(6, 40):.2f}")
    4.62
    """
    return np.log(2) * positive("volume", volume) / positive("clearance", clearance)


def linear(exposure: ArrayLike, e0: ArrayLike, slope: ArrayLike) -> Array:
    """The response :math:`E_0 + b x`, with `slope` in response units per unit of exposure.

    >>> print(linear(10, e0=5, slope=2))
    25.0
    """
    return finite("e0", e0) + finite("slope", slope) * non_negative("exposure", exposure)


def log_linear(exposure: ArrayLike, e0: ArrayLike, slope: ArrayLike, offset: ArrayLike) -> Array:
    r"""The response :math:`E_0 + b \ln(1 + x / x_0)`; the `offset` is in exposure units.

    >>> print(f"{log_linear(9, e0=0, slope=1, offset=1):.3f}")
    2.303
    """
    scaled = non_negative("exposure", exposure) / positive("offset", offset)
    return linear(np.log1p(scaled), e0, slope)


def quadratic(exposure: ArrayLike, e0: ArrayLike, slope: ArrayLike, curvature: ArrayLike) -> Array:
    """The response :math:`E_0 + b_1 x + b_2 x^2`, which turns down if `curvature` is negative.

    >>> print(quadratic(10, e0=5, slope=2, curvature=-0.1))
    15.0
    """
    bend = finite("curvature", curvature) * finite("exposure", exposure) ** 2
    return linear(exposure, e0, slope) + bend


def emax(
    exposure: ArrayLike, e0: ArrayLike, emax: ArrayLike, ec50: ArrayLike, hill: ArrayLike = 1.0
) -> Array:
    r"""The Emax curve or, with a `hill` other than one, the sigmoid Emax curve.

    .. math:: E(x) = E_0 + E_{\max} \frac{x^\gamma}{EC_{50}^\gamma + x^\gamma}

    `e0` and `emax` are in response units, and `ec50` in exposure units.

    >>> print(emax([0, 20], e0=10, emax=50, ec50=20))
    [10. 35.]
    """
    with np.errstate(divide="ignore"):  # on the log scale a steep curve cannot overflow
        log_ratio = np.log(non_negative("exposure", exposure) / positive("ec50", ec50))
    return finite("e0", e0) + finite("emax", emax) * expit(positive("hill", hill) * log_ratio)
