"""Bayes' rule on a list of candidate values (the primer, and Section 1.1).

Hold a distribution over parameters as *particles*, each with a weight. To learn from data,
multiply each weight by that particle's likelihood, and rescale the weights to sum to one. The sum
before rescaling is the evidence. To forecast, let every particle predict, and keep the weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast.averaging import model_probabilities
from pkforecast.forecast import Forecast


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Particles:
    """Weighted parameter values: a prior or, after `update`, a posterior.

    Parameters
    ----------
    values
        Shape (K,) for one parameter, or (K, D) for D of them, in the parameters' own units.
    weights
        Non-negative, and summing to one. Equal if left out.
    log_evidence
        The log marginal likelihood of the data used so far; zero for a prior.

    Examples
    --------
    >>> prior = Particles([4, 6, 8])
    >>> posterior = prior.update(np.log([1, 2, 1]))
    >>> print(posterior.weights, posterior.mode(), f"{posterior.effective_size():.2f}")
    [0.25 0.5  0.25] 6.0 2.67
    """

    values: Array
    weights: Array
    log_evidence: float

    def __init__(
        self, values: ArrayLike, weights: ArrayLike | None = None, log_evidence: float = 0.0
    ) -> None:
        values = checks.finite("values", values).copy()
        if values.ndim not in (1, 2) or not values.size:
            raise ValueError(f"values needs one row for each particle, not shape {values.shape}.")
        count = len(values)
        weights = np.full(count, 1 / count) if weights is None else weights
        weights = checks.unit_weights("weights", weights)
        checks.one_each("weights", weights.shape, count, "particle")
        values.flags.writeable = weights.flags.writeable = False
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "weights", weights)
        object.__setattr__(self, "log_evidence", float(log_evidence))

    def __repr__(self) -> str:
        return f"<Particles: {len(self.values)}, effective size {self.effective_size():.1f}>"

    def update(self, log_likelihood: ArrayLike) -> "Particles":
        r"""Apply Bayes' rule, :math:`w_i' \propto w_i \, p(y \mid \theta_i)`, to a new object.

        `log_likelihood` has one value for each particle, summed over the observations. Give all
        the data in one call if they conflict badly: a weight that underflows to zero stays zero.
        """
        log_likelihood = checks.log_likelihoods("log_likelihood", log_likelihood)
        checks.one_each("log_likelihood", log_likelihood.shape, len(self.values), "particle")
        weights = model_probabilities(log_likelihood, self.weights)
        alive = self.weights > 0
        gained = logsumexp(log_likelihood[alive] + np.log(self.weights[alive]))
        return Particles(self.values, weights, self.log_evidence + gained)

    def forecast(self, predictions: ArrayLike, sd: ArrayLike = 0.0, log: bool = False) -> Forecast:
        """The predictive distribution, from each particle's prediction on the last axis.

        `sd` is the residual SD; zero forecasts the true value. With `log`, the predictions and
        `sd` are both on the log scale.
        """
        return Forecast(predictions, sd, self.weights, log)

    def mean(self) -> Array:
        r"""The weighted mean :math:`\sum_i w_i \theta_i`."""
        return self.weights @ self.values

    def cov(self) -> Array:
        """The weighted covariance matrix; for one parameter, the variance."""
        deviations = self.values - self.mean()
        return (deviations.T * self.weights) @ deviations

    def std(self) -> Array:
        """The weighted standard deviation of each parameter."""
        return np.sqrt(self.weights @ (self.values - self.mean()) ** 2)

    def mode(self) -> Array:
        """The heaviest particle. On an even grid this is the MAP on the grid's own scale."""
        return self.values[self.weights.argmax()]

    def effective_size(self) -> float:
        r"""How many equal weights these are worth: :math:`1 / \sum_i w_i^2`, from 1 to K."""
        return float(1 / (self.weights @ self.weights))

    def edge_weight(self) -> float:
        """The weight on the least and greatest values.

        Compare it with the largest weight, since on a fine grid every weight is small. If it is
        not a tiny fraction of that, the grid cuts the posterior off: widen it.

        >>> Particles([4, 6, 8], [0.25, 0.5, 0.25]).edge_weight()
        0.5
        """
        values = self.values.reshape(len(self.values), -1)
        on_edge = (values == values.min(axis=0)) | (values == values.max(axis=0))
        return float(self.weights[on_edge.any(axis=1)].sum())

    def peaks(self) -> Array:
        """The local maxima of a one-parameter grid, leaving out any under 1% of the highest.

        >>> print(Particles([1, 2, 3, 4], [0.4, 0.1, 0.3, 0.2]).peaks())
        [1. 3.]
        """
        if self.values.ndim != 1:
            raise ValueError("peaks needs one parameter: use Particles(values[:, 0], weights).")
        places, which = np.unique(self.values, return_inverse=True)
        heights = np.bincount(which, self.weights)
        steps = np.diff(heights, prepend=0, append=0)
        return places[(steps[:-1] > 0) & (steps[1:] <= 0) & (heights >= heights.max() / 100)]
