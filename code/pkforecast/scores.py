"""How good was a forecast? Each function takes a `Forecast` and the values then observed (Lab 1).

A forecast should be *calibrated*: its 90% intervals should hold 90% of what happens, which `pit`
and `coverage` check. It should also be *sharp*. The log score and the CRPS reward both at once, so
that a forecaster can gain nothing by widening or narrowing what they believe.
"""

import numpy as np
from numpy.typing import ArrayLike

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast._support.mixtures import squared_error
from pkforecast.forecast import Forecast


def pit(forecast: Forecast, observed: ArrayLike) -> Array:
    """The probability integral transform, F(y). It is uniform for calibrated smooth forecasts.

    >>> print(pit(Forecast([20.0], [2.0]), 20.0))
    0.5
    """
    return Forecast.cdf(forecast, _observed(forecast, observed))


def coverage(forecast: Forecast, observed: ArrayLike, level: float = 0.9) -> float:
    """The fraction of observed values that lie in their equal-tailed intervals, ends included.

    >>> coverage(Forecast([20.0], [2.0]), [15, 19, 21, 23], level=0.9)
    0.75
    """
    y = _observed(forecast, observed)
    tail = (1 - checks.probabilities("level", level)) / 2
    at_or_above = forecast.ccdf(np.nextafter(y, -np.inf))
    return float(np.mean((forecast.cdf(y) >= tail) & (at_or_above >= tail)))


def log_score(forecast: Forecast, observed: ArrayLike) -> Array:
    """The log of the forecast's density (per mg/L) at the observed value. Higher is better.

    For a level that lies beyond a fit's particles, this refuses; `Fit.log_score` has no such limit.

    >>> print(f"{log_score(Forecast([20.0], [2.0]), 20.0):.3f}")
    -1.612
    """
    y = _observed(forecast, observed)
    return forecast.logpdf(y)


def crps(forecast: Forecast, observed: ArrayLike) -> Array:
    r"""The continuous ranked probability score, in the units of the level. Lower is better.

    It is :math:`E|Y - y| - \tfrac12 E|Y - Y'|`, for independent draws from the forecast, and so
    the absolute error when the forecast is a single point.

    >>> print(f"{crps(Forecast([20.0], [2.0]), 20.0):.4f}")
    0.4674
    """
    shape, rows, y = Forecast._against_batch(forecast, "observed", _observed(forecast, observed))
    every, found = forecast._mixtures(), np.empty(len(y))
    for places in np.argsort(rows).reshape(len(every.means), -1) if y.size else []:
        found[places] = squared_error(every.pick(rows[places[0]]), y[places])
    return found.reshape(shape)[()]


def _observed(forecast: Forecast, observed: ArrayLike) -> Array:
    if not isinstance(forecast, Forecast):
        raise ValueError("The first argument must be one Forecast; score a list of them in a loop.")
    y = checks.finite("observed", checks.column(observed))
    advice = "Give one observed value for each forecast."
    shape = checks.common_shape(advice, forecast=forecast.shape, observed=y.shape)
    if np.prod(shape) > np.maximum(y.size, np.prod(forecast.shape)):  # a column against a row
        raise ValueError(
            f"observed has shape {y.shape}, but forecast has {forecast.shape}. {advice}"
        )
    return y
