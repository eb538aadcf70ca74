"""Model averaging (Chapter 2, from Section 2.1): average the forecasts, never the parameters.

A model's weight is its prior probability times its evidence, rescaled so that the weights sum to
one. The averaged forecast is again a mixture, in which each component of each model has that
model's weight times its own. So a probability may be averaged across models, but a quantile
has to be found afresh.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from pkforecast._support import checks
from pkforecast._support.checks import Array
from pkforecast._support.pooling import Pooled
from pkforecast.forecast import Forecast


def model_probabilities(log_evidence: ArrayLike, prior: ArrayLike | None = None) -> Array:
    r"""Posterior model probabilities, with the models on the last axis.

    .. math:: w_m = \frac{P(M_m) \, p(D \mid M_m)}{\sum_j P(M_j) \, p(D \mid M_j)}

    `log_evidence` holds the natural logs of the marginal likelihoods. `prior` sums to one, and
    is equal if left out. For AIC or BIC weights, pass ``-aic / 2`` or ``-bic / 2``.

    >>> print(model_probabilities(np.log([3, 3, 1]) - 5000, [0.5, 0.25, 0.25]).round(6))
    [0.6 0.3 0.1]
    """
    scores = checks.log_likelihoods("log_evidence", log_evidence)
    if prior is not None:
        prior = checks.unit_weights("prior", prior)
        checks.one_each("prior", prior.shape[-1:], scores.shape[-1], "model")
        checks.common_shape(
            "Models lie on the last axis.", evidence=scores.shape, prior=prior.shape
        )
        with np.errstate(divide="ignore"):
            scores = scores + np.log(prior)
    if not np.isfinite(scores).any(axis=-1).all():
        raise ValueError(
            "Every candidate has zero prior weight or finds the data impossible. Check the data, "
            "their units and the error model, or widen the set of candidates."
        )
    return softmax(scores, axis=-1)


def average(forecasts: Sequence[Forecast], weights: ArrayLike) -> Forecast:
    r"""The mixture :math:`p(y) = \sum_m w_m \, p_m(y)` of forecasts of one outcome.

    The result holds every component of every forecast, so its `variance_parts` splits the
    variance by component. That is the split by model only if each model has one component.
    Normal and log-normal forecasts may be mixed.

    >>> f = average([Forecast(42, 5), Forecast(46, 5), Forecast(60, 8)], [0.6, 0.3, 0.1])
    >>> print(f"mean {f.mean():.1f}, variance {f.variance():.1f}")
    mean 45.0, variance 57.1
    """
    weights = _model_weights(forecasts, weights)

    def join(parts: list[ArrayLike]) -> Array:
        shapes = [(*weights.shape[:-1], f.means.shape[-1]) for f in forecasts]
        return np.concatenate(list(map(np.broadcast_to, parts, shapes)), axis=-1)

    shares = join([weights[..., m, None] * f.weights for m, f in enumerate(forecasts)])
    means, sds = join([f.means for f in forecasts]), join([f.sds for f in forecasts])
    log, draws = join([f.log for f in forecasts]), [getattr(f, "draws", np.inf) for f in forecasts]
    if any(isinstance(f, Pooled) for f in forecasts):
        return Pooled(means, sds, shares, log, join(draws))
    return Forecast(means, sds, shares, log)


def tail_shares(forecasts: Sequence[Forecast], weights: ArrayLike, threshold: ArrayLike) -> Array:
    r"""Each model's share of the averaged probability above `threshold`, on the last axis.

    .. math:: s_m = \frac{w_m P(Y > c \mid M_m)}{\sum_j w_j P(Y > c \mid M_j)}

    >>> print(tail_shares([Forecast(42, 5), Forecast(60, 8)], [0.9, 0.1], 60).round(3))
    [0.003 0.997]
    """
    weights = _model_weights(forecasts, weights)
    tails = weights * np.stack(np.broadcast_arrays(*(f.ccdf(threshold) for f in forecasts)), -1)
    total = tails.sum(axis=-1, keepdims=True)
    if not total.all():
        raise ValueError("No model puts any probability above the threshold: choose a lower one.")
    return tails / total


def stacking_weights(log_densities: ArrayLike) -> Array:
    r"""The weights whose mixture gives held-out observations the best log score.

    .. math:: \hat w = \arg\max_w \sum_i \log \sum_m w_m \, p(y_i \mid y_{-i}, M_m)

    `log_densities` has a row for each held-out observation and a column for each model.

    >>> print(stacking_weights([[0, -99], [0, -99], [0, -99], [-99, 0]]).round(3))
    [0.75 0.25]
    """
    from scipy.optimize import minimize  # slow to import, and needed only here

    scores = checks.log_likelihoods("log_densities", log_densities)
    if scores.ndim != 2:
        raise ValueError(f"log_densities needs shape (observations, models), not {scores.shape}.")
    densities = model_probabilities(scores)  # scaling a row does not move the maximum

    def loss(weights: Array) -> tuple[float, Array]:
        # The added sum puts the minimum at weights that total one, with no constraint needed.
        mixed = np.maximum(densities @ weights, 1e-12)
        return weights.sum() - np.log(mixed).mean(), 1 - (densities / mixed[:, None]).mean(axis=0)

    models = scores.shape[1]
    start, bounds = np.full(models, 1 / models), [(0, 1)] * models
    best = minimize(loss, start, jac=True, bounds=bounds, method="SLSQP", tol=1e-15).x
    return best / best.sum()


def _model_weights(forecasts: Sequence[Forecast], weights: ArrayLike) -> Array:
    """Check the models against their weights, and broadcast the weights to the shared batch."""
    if not isinstance(forecasts, Sequence) or not all(isinstance(f, Forecast) for f in forecasts):
        raise ValueError("forecasts must be a list of Forecast objects, one for each model.")
    weights = checks.unit_weights("weights", weights)
    checks.one_each("weights", weights.shape[-1:], len(forecasts), "model")
    shapes = {f"forecasts[{m}]": f.shape for m, f in enumerate(forecasts)}
    advice = "Every model must forecast the same times or exposures."
    batch = checks.common_shape(advice, **shapes, weights=weights.shape[:-1])
    return np.broadcast_to(weights, (*batch, len(forecasts)))
