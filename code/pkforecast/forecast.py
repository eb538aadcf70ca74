"""A forecast is a weighted mixture of normal distributions (Sections 1.1 to 1.6).

Each particle says what it expects, give or take the residual error, and has a weight. Then a
probability is the weighted sum of the particles' own, the variance is a part within them plus a
part between them, and a quantile is where the CDF reaches a given height:

>>> f = Forecast(means=[4.493, 3.012, 2.019], sds=0.4, weights=[0.25, 0.5, 0.25])
>>> within, between = f.variance_parts()
>>> print(f"P(above 4) = {f.ccdf(4):.3f}, median = {f.icdf(0.5):.2f}")
P(above 4) = 0.226, median = 3.02
>>> print(f"variance = {within:.2f} + {between:.2f}")
variance = 0.16 + 0.78

The same object holds an average over models (Chapter 2) and a fan along time (Chapter 3).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pkforecast._support import checks, mixtures
from pkforecast._support.checks import Array
from pkforecast._support.mixtures import Mixtures, Rows


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Forecast:
    r"""An immutable mixture of normal distributions, or a batch of them.

    .. math:: p(y) = \sum_i w_i \, \mathrm{N}(y \mid \mu_i, \sigma_i^2)

    Components lie on the last axis. Leading axes are a batch (times, patients), and the
    arguments of every method broadcast against the batch, as in SciPy.

    Parameters
    ----------
    means
        Each component's mean, in the outcome's unit (say mg/L).
    sds
        Each component's SD. An SD of zero is a point mass, so a forecast of the true
        concentration is a `Forecast` too.
    weights
        Non-negative, and summing to one. Equal if left out.
    log
        If true, the components are log-normal: `means` and `sds` describe the natural log of
        the outcome. Every method still takes and returns values on the original scale. An array
        says it of each component.

    Examples
    --------
    >>> f = Forecast([4.493, 3.012, 2.019], 0.4, [0.25, 0.5, 0.25])
    >>> print(f"{f.mean():.3f} mg/L, P(Y > 4) = {f.ccdf(4):.3f}")
    3.134 mg/L, P(Y > 4) = 0.226
    """

    means: Array
    sds: Array
    weights: Array
    log: bool | NDArray[np.bool_]

    def __init__(
        self,
        means: ArrayLike,
        sds: ArrayLike,
        weights: ArrayLike | None = None,
        log: ArrayLike = False,
    ) -> None:
        means, sds = checks.finite("means", means), checks.non_negative("sds", sds)
        weights = None if weights is None else checks.unit_weights("weights", weights)
        advice = "Components lie on the last axis; for one value a time, write values[:, None]."
        given = (1,) if weights is None else weights.shape
        shape = checks.common_shape(advice, means=means.shape, sds=sds.shape, weights=given)
        if shape[-1] == 0:
            raise ValueError("A forecast needs at least one component, but the last axis is empty.")
        if weights is None:
            weights = np.array(1 / shape[-1])
        elif given[-1] != shape[-1]:
            raise ValueError(f"There are {shape[-1]} components but 1 weight: give one for each.")
        for name, array in ("means", means), ("sds", sds), ("weights", weights):
            own = np.empty(shape)
            np.add(array, 0.0, out=own)  # a copy, in which an SD of -0.0 has become 0.0
            own.flags.writeable = False
            object.__setattr__(self, name, own)
        if not isinstance(log, bool):
            log = np.broadcast_to(checks.flags("log", log), shape)
            log = log if log.any() and not log.all() else bool(log.any())
        object.__setattr__(self, "log", log)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the batch; ``()`` for a single forecast."""
        return self.means.shape[:-1]

    def __getitem__(self, index: Any) -> "Forecast":
        """Pick from the batch: ``f[0]`` is the forecast at the first time."""
        if not self.shape:
            raise ValueError("This is a single forecast, not a batch, so it cannot be indexed.")
        whole = Mixtures(self.means, self.sds, self.weights, self.log)
        return Forecast(*whole.pick((*np.index_exp[index], slice(None))))

    def __repr__(self) -> str:
        scale = "log-normal" if self.log is True else "mixed" if np.any(self.log) else "normal"
        kind = f"{self.means.shape[-1]} {scale} component(s)"
        if self.shape:
            return f"<Forecast: batch of shape {self.shape}, {kind} each>"
        return f"<Forecast: mean {self.mean():.4g}, SD {self.std():.4g}, {kind}>"

    def mean(self) -> Array:
        r"""The mean :math:`\mu = \sum_i w_i m_i`, where :math:`m_i` is a component's mean."""
        return np.vecdot(self.weights, self._component_means())

    def variance_parts(self) -> tuple[Array, Array]:
        r"""The variance within components, and between them, in the outcome's unit squared.

        .. math:: \sum_i w_i v_i \quad\text{and}\quad \sum_i w_i (m_i - \mu)^2

        >>> print(*Forecast([1, 5], 3).variance_parts())
        9.0 4.0
        """
        centres = self._component_means()
        squares = self.sds**2
        variances = np.where(self.log, np.expm1(squares * self.log) * centres**2, squares)
        deviations = centres - np.vecdot(self.weights, centres)[..., None]
        return np.vecdot(self.weights, variances), np.vecdot(self.weights, deviations**2)

    def variance(self) -> Array:
        """The total variance: within plus between."""
        return np.add(*self.variance_parts())

    def std(self) -> Array:
        """The standard deviation, in the outcome's unit."""
        return np.sqrt(self.variance())

    def pdf(self, y: ArrayLike) -> Array:
        """The density at `y`, per unit of the outcome. It is infinite on a point mass."""
        return np.exp(Forecast.logpdf(self, y))

    def logpdf(self, y: ArrayLike) -> Array:
        """The natural log of the density, which stays finite where the density underflows.

        >>> print(f"{Forecast(0, 1).logpdf(100):.1f}")
        -5000.9
        """
        return self._evaluate(lambda y, picked, _: picked.log_density(y)[0], y)

    def cdf(self, y: ArrayLike) -> Array:
        r"""The probability :math:`P(Y \le y) = \sum_i w_i \Phi((y - \mu_i) / \sigma_i)`."""
        return self._evaluate(lambda y, picked, _: picked.tail(y, 1), y)

    def ccdf(self, y: ArrayLike) -> Array:
        """The probability :math:`P(Y > y)`, accurate even where ``1 - cdf(y)`` would be zero.

        >>> print(f"{Forecast(0, 1).ccdf(37):.3g}")
        5.73e-300
        """
        return self._evaluate(lambda y, picked, _: picked.tail(y, -1), y)

    def icdf(self, p: ArrayLike) -> Array:
        """The quantile: the least `y` with ``cdf(y) >= p``.

        >>> print(Forecast([[1, 3], [10, 30]], 1).icdf(0.5).round(6))
        [ 2. 20.]
        """
        shape, rows, p = self._against_batch("p", checks.probabilities("p", p))
        return mixtures.quantiles(self._mixtures(), rows, p).reshape(shape)[()]

    def interval(self, level: ArrayLike = 0.9) -> tuple[Array, Array]:
        """The limits of the equal-tailed interval that holds probability `level`.

        >>> print("{:.3f} to {:.3f}".format(*Forecast(0, 1).interval(0.95)))
        -1.960 to 1.960
        """
        level = checks.probabilities("level", level)
        level = level.reshape((1,) * (len(self.shape) - level.ndim) + level.shape)
        low, high = self.icdf(np.array([(1 - level) / 2, (1 + level) / 2]))
        return low, high

    def sample(self, n: int, rng: np.random.Generator | int | None = None) -> Array:
        """Draw `n` outcomes from each forecast; the result has shape ``(n, *shape)``.

        `rng` is a generator or a seed. Draws are independent across the batch, so a row of
        them is not one patient's trajectory.
        """
        if not isinstance(n, int | np.integer) or n < 0:
            raise ValueError(f"n is {n!r}, but it must be a whole number of draws, such as 1000.")
        rng = np.random.default_rng(rng)
        means, sds, weights, log = self._mixtures()
        counts = rng.multinomial(n, weights).ravel()
        chosen = np.repeat(np.arange(counts.size), counts).reshape(len(weights), n)
        chosen = rng.permuted(chosen, axis=1).T
        draws = means.ravel()[chosen] + sds.ravel()[chosen] * rng.standard_normal(chosen.shape)
        log = log if isinstance(log, bool) else log.ravel()[chosen]
        return mixtures.unlog(draws, log).reshape(n, *self.shape)

    def _component_means(self) -> Array:
        return mixtures.unlog(self.means + self.log * self.sds**2 / 2, self.log)

    def _mixtures(self) -> Mixtures:
        """The parameters, with the batch flattened to one forecast a row."""
        flat, parts = (-1, self.means.shape[-1]), (self.means, self.sds, self.weights, self.log)
        return Mixtures._make(p if isinstance(p, bool) else p.reshape(flat) for p in parts)

    def _against_batch(self, name: str, values: Array) -> tuple[tuple[int, ...], Rows, Array]:
        """Broadcast `values` against the batch; give the shape, and each value with its row."""
        advice = f"To ask every forecast about every value, write {name}[:, None]."
        shape = checks.common_shape(advice, **{name: values.shape, "batch": self.shape})
        rows, points = np.empty(shape, dtype=np.intp), np.empty(shape)
        rows[...], points[...] = np.arange(math.prod(self.shape)).reshape(self.shape), values
        return shape, rows.ravel(), points.ravel()

    def _evaluate(self, function: Callable[..., Array], y: ArrayLike) -> Array:
        shape, rows, points = self._against_batch("y", checks.numbers("y", checks.column(y)))
        every = self._mixtures()

        def block(rows: Rows, y: Array) -> Array:
            # A single forecast broadcasts against the points, and need not be copied for each.
            return function(y[:, None], every.pick(rows) if self.shape else every, rows)

        return mixtures.in_blocks(block, self.means.shape[-1], rows, points).reshape(shape)[()]
