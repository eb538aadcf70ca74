"""Records with levels on many occasions, for which the sampler has to bend its bells."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, ndtr, softmax

import pkforecast as pk
from pkforecast import Dose, Level, Occasions, Patient
from pkforecast.individual.bending import bend

BUSULFAN = pk.models.busulfan
P = np.linspace(0.02, 0.98, 25)


def child(days, hours, seed=1, reset=False):
    doses = [Dose(24 * day, 80, 3, reset=reset) for day in range(days[-1] + 2)]
    levels = [Level(24 * day + hour, 1) for day in days for hour in hours]
    return BUSULFAN.simulate(Patient("1", doses, levels), np.random.default_rng(seed))[0]


@pytest.mark.parametrize(
    ("days", "hours"),
    [(range(40), [3.25, 4, 6, 8]), (range(40), [4]), (range(8), [4, 8]), (range(0, 90, 6), [4, 8])],
)
def test_days_that_start_afresh_match_a_grid(days, hours):
    """Given the lasting effects, such days are independent: each is one blurred likelihood."""
    patient, axis = child(days, hours, reset=True), np.linspace(-1.6, 1.6, 321)
    eta = np.stack(np.meshgrid(axis, axis, indexing="ij"), axis=-1)
    clearance, volume = np.moveaxis([BUSULFAN.typical[n] for n in ("CL", "V")] * np.exp(eta), -1, 0)
    ke = clearance / volume
    true = {t: 80 / 3 / clearance * -np.expm1(-3 * ke) * np.exp(-ke * (t - 3)) for t in [*hours, 5]}
    sds = BUSULFAN.occasions.variability.values()
    down, across = (0.01 * stats.norm.pdf(axis[:, None], axis, sd) for sd in sds)
    curves = np.array([true[hour] for hour in hours])
    each = [
        stats.norm.pdf(values[:, None, None], curves, np.hypot(0.0222, 0.106 * curves)).prod(axis=0)
        for values in patient.values.reshape(len(days), -1)
    ]
    blurred = np.log([down @ likelihood @ across + 1e-300 for likelihood in each])
    log_p = stats.multivariate_normal([0, 0], BUSULFAN.omega).logpdf(eta) + blurred.sum(axis=0)

    fit = BUSULFAN.fit(patient)
    assert fit.log_evidence == pytest.approx(logsumexp(log_p) + 2 * np.log(0.01), abs=0.01)
    assert fit.eta_mean == pytest.approx(np.tensordot(softmax(log_p), eta), abs=0.002)
    on_day = {days[n]: each[n] * (down @ softmax(log_p - blurred[n]) @ across) for n in (0, 5, -1)}
    on_day[days[-1] + 1] = down @ softmax(log_p) @ across
    for day, weights in on_day.items():
        limits = fit.forecast(24 * day + 5, measured=False).icdf(P)
        below = ndtr(np.log(limits[:, None, None] / true[5]) / 0.005)  # smooths the grid's steps
        exact = np.tensordot(below, weights / weights.sum())
        assert exact == pytest.approx(P, abs=0.01)


def test_both_twins_of_an_oral_drug_keep_their_shares():
    """Given the two rates, the log levels are jointly normal."""
    typical, spread = {"ka": 0.33, "ke": 0.27, "V": 20}, {"ka": 0.5, "ke": 0.5, "V": 0.6}
    error, drift = pk.ResidualError(lognormal=0.1), Occasions({"V": 0.2}, 24, correlation=0.5)
    model = pk.PopulationModel("oral", typical, spread, error, occasions=drift)
    day, hour = np.repeat(np.arange(15), 3), np.tile([1, 4, 12], 15)
    doses = [Dose(24 * n, 100, reset=True) for n in range(15)]

    def log_curve(ka, ke):
        return np.log(5 * ka * (np.exp(-ke * hour) - np.exp(-ka * hour)) / (ka - ke))

    cov = 0.36 + 0.04 * 0.5 ** abs(day[:, None] - day) + 0.01 * np.eye(45)
    noise = stats.multivariate_normal(np.zeros(45), cov)
    logs = log_curve(0.6, 0.15) - 0.6 + np.random.default_rng(1).normal(0, 0.1, 45)
    fit = model.fit(Patient("1", doses, list(map(Level, 24 * day + hour, np.exp(logs)))))
    a, e = np.meshgrid(*[np.linspace(-1.6, 1.6, 401)] * 2)
    misses = logs - log_curve(0.33 * np.exp(a)[..., None], 0.27 * np.exp(e)[..., None])
    log_p = noise.logpdf(misses) + stats.norm.logpdf([a, e], 0, 0.5).sum(axis=0)
    evidence = logsumexp(log_p) + 2 * np.log(0.008) - logs.sum()
    assert fit.log_evidence == pytest.approx(evidence, abs=0.01)
    swapped = softmax(log_p)[a < e].sum()
    ka, ke, _ = fit.particles.values.T
    assert 0.05 < swapped < 0.95
    assert fit.particles.weights @ (ka < ke) == pytest.approx(swapped, abs=0.01)


def test_ten_times_the_days_take_no_more_particles():
    few, many = (BUSULFAN.fit(child(range(days), [3.25, 4, 6, 8])).particles for days in (4, 40))
    assert len(many.weights) <= len(few.weights)


def test_one_level_a_day_is_fitted_up_to_the_limit():
    patient = child(range(49), [4], seed=2)
    assert BUSULFAN.fit(patient).particles.effective_size() > 10_000


def test_rounding_error_does_not_change_the_bends():
    patient = child(range(0, 60, 6), [4, 8])
    nudged = (replace(BUSULFAN.error, additive=0.0222 + n * 1e-14) for n in range(3))
    assert np.ptp([replace(BUSULFAN, error=e).fit(patient).log_evidence for e in nudged]) < 1e-4


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 4))
def test_a_bend_reports_its_own_change_of_volume(seed, lasting):
    rng, (i, _) = np.random.default_rng(seed), np.tril_indices(lasting + 1)
    amounts = rng.normal(0, 0.1, (6, 7, len(i))) * (i <= np.arange(7)[:, None])
    amounts[-1, :, 1:] = 0
    u = rng.normal(0, 1.5, (7, 1))
    up, down = (bend(u + step * np.eye(7), amounts, lasting)[0] for step in (1e-6, -1e-6))
    sign, volume = np.linalg.slogdet((up - down) / 2e-6)
    assert (sign, volume) == pytest.approx((1, bend(u, amounts, lasting)[1][0]), abs=1e-5)
