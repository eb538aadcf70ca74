"""Particles, model probabilities, averaging and stacking."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import pkforecast as pk

seeds = st.integers(0, 2**32 - 1)


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(0.3, 2))
def test_grid_posterior_matches_the_conjugate_normal(first, second, sd):
    grid = np.linspace(-9, 9, 1801)
    posterior = pk.Particles(grid, stats.norm.pdf(grid) / stats.norm.pdf(grid).sum())
    for y in first, second:
        posterior = posterior.update(stats.norm.logpdf(y, grid, sd))
    variance = 1 / (1 + 2 / sd**2)
    mean = variance * (first + second) / sd**2
    evidence = stats.multivariate_normal.logpdf([first, second], cov=1 + sd**2 * np.eye(2))
    found = posterior.mean(), posterior.cov(), posterior.std() ** 2, posterior.log_evidence
    assert_allclose(found, [mean, variance, variance, evidence], atol=1e-9)
    assert_allclose([posterior.mode(), *posterior.peaks()], [mean, mean], atol=0.0051)
    assert posterior.edge_weight() < 1e-12
    expected = stats.norm.sf(1, mean, np.sqrt(variance + sd**2))
    assert_allclose(posterior.forecast(grid, sd).ccdf(1), expected, atol=1e-9)


def test_several_parameters():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=(30, 2)), rng.dirichlet(np.ones(30))
    particles = pk.Particles(values, weights)
    assert_allclose(particles.cov(), np.cov(values.T, aweights=weights, ddof=0))
    assert_allclose(pk.Particles(values).effective_size(), 30)


def test_vanishing_evidence_still_gives_weights():
    expected = np.array([1, np.exp(-1), 0]) / (1 + np.exp(-1))
    assert_allclose(pk.model_probabilities([-5000, -5001, -np.inf]), expected)
    posterior = pk.Particles([1, 2, 3]).update([-5000, -5001, -np.inf])
    assert_allclose(posterior.weights, expected)
    assert_allclose(posterior.log_evidence, -5000 + np.log((1 + np.exp(-1)) / 3))
    assert_allclose(pk.model_probabilities([0, -5000], prior=[0, 1]), [0, 1])


@given(seeds, st.booleans())
def test_an_average_is_the_weighted_sum_of_distributions(seed, log):
    rng = np.random.default_rng(seed)
    models = [pk.Forecast(rng.normal(size=s), 0.5, log=log) for s in [(4, 1), (4, 3), (2,)]]
    weights = rng.dirichlet(np.ones(3), size=4)
    mixture = pk.average(models, weights)
    tails = weights * np.column_stack(np.broadcast_arrays(*(f.ccdf(0.7) for f in models)))
    assert_allclose(mixture.ccdf(0.7), tails.sum(axis=1))
    assert_allclose(pk.tail_shares(models, weights, 0.7) * mixture.ccdf(0.7)[:, None], tails)
    second = sum(weights[:, m] * (f.variance() + f.mean() ** 2) for m, f in enumerate(models))
    assert_allclose(mixture.variance(), second - mixture.mean() ** 2)


@given(seeds)
def test_no_weights_score_better_than_stacking(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, rng.uniform(0.1, 8), size=(rng.integers(1, 40), 4))
    best = pk.stacking_weights(scores - 5000)
    rivals = np.vstack([np.eye(4), rng.dirichlet(np.full(4, 0.5), 2000)])
    assert (
        np.log(np.exp(scores) @ best).sum() >= np.log(np.exp(scores) @ rivals.T).sum(0).max() - 1e-7
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pk.model_probabilities([-np.inf, -np.inf]), "impossible"),
        (lambda: pk.model_probabilities([0, np.inf]), "must be finite"),
        (lambda: pk.model_probabilities([0, 0, 0], [0.5, 0.5]), "3 models, but prior has 2"),
        (lambda: pk.average([pk.Forecast(0, 1)], [0.5, 0.5]), "one value for each model"),
        (lambda: pk.average([1.0, 2.0], [0.5, 0.5]), "list of Forecast"),
        (lambda: pk.tail_shares([pk.Forecast(0, 0)], [1], 5), "choose a lower"),
        (lambda: pk.Particles([1, 2]).update([0, 0, 0]), "one value for each particle"),
        (lambda: pk.Particles([]), "one row for each particle"),
    ],
)
def test_bad_arguments_say_what_to_change(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.filterwarnings("error")
def test_the_evidence_allows_for_a_likely_particle_of_almost_no_weight():
    updated = pk.Particles([1, 2, 3], [1, 1e-320, 0]).update([0, 5, 9])
    assert updated.log_evidence == pytest.approx(0)
