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
from pkforecast.individual.likelihood import Likelihood
from pkforecast.individual.ridge import Ridge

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


def adult(occasions, days, hours, seed):
    model = replace(pk.models.vancomycin["Thomson"], occasions=occasions)
    doses = pk.regimen(1000, start=0, every=12, count=2 * days, duration=1.5)
    levels = [Level(24 * day + hour, 1) for day in range(days) for hour in hours]
    patient = Patient("1", doses, levels, {"WGT": 80, "CRCL": 80})
    return model, model.simulate(patient, np.random.default_rng(seed))[0]


def nested(model, patient, days, centre, spread, groups=8192, each=16):
    """Weighted lasting effects. Each has its own Laplace proposal for the occasions' effects."""
    lags, sds = abs(np.subtract.outer(*[np.arange(days)] * 2)), model.occasions.variability.values()
    root = np.linalg.cholesky(np.kron(model.occasions.correlation**lags, np.diag([*sds]) ** 2))
    n, rng = len(root), np.random.default_rng(0)

    def curves(eta, z):
        lasting = np.broadcast_to(eta[:, None], (*z.shape[:2], 4))
        both = np.concatenate([lasting, z @ root.T], axis=2)
        return np.moveaxis(model.concentration(patient, patient.times, both), 0, -1)

    etas, found = stats.qmc.MultivariateNormalQMC(centre, spread, rng=0).random(groups), []
    prior, proposal = map(stats.multivariate_normal, [0 * centre, centre], [model.omega, spread])
    for eta in np.split(etas, groups // 128):
        z = np.zeros((len(eta), 1, n))
        for _ in range(5):
            true = curves(eta, z + 1e-6 * np.eye(n + 1, n))
            sd = model.error.sd(true[:, -1:])
            slopes = (true[:, :-1] - true[:, -1:]) / 1e-6 / sd
            cov = np.linalg.inv(np.eye(n) + slopes @ slopes.mT)
            z += (((patient.values - true[:, -1:]) / sd) @ slopes.mT - z) @ cov
        noise = rng.standard_normal((len(eta), each // 2, n))
        noise, scale = np.hstack([noise, -noise]), np.linalg.cholesky(cov)
        true = curves(eta, z := z + noise @ scale.mT)
        logs = stats.norm.logpdf(patient.values, true, model.error.sd(true)).sum(axis=2)
        logs += (noise**2 - z**2).sum(axis=2) / 2
        found += list(logsumexp(logs, axis=1) + np.linalg.slogdet(scale)[1])
    found += prior.logpdf(etas) - proposal.logpdf(etas)
    return etas, softmax(found), logsumexp(found) - np.log(groups * each)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("occasions", "days", "hours", "seed"),
    [
        (Occasions({"CL": 0.2}, 24, correlation=0.8), 40, [23.5], 1),
        (Occasions({"CL": 0.2}, 24, correlation=0.8), 40, [23.5], 3),
        (Occasions({"CL": 0.15, "V1": 0.15}, 24), 12, [14, 23.5], 2),
    ],
)
def test_the_far_end_of_a_curved_ridge_keeps_its_share(occasions, days, hours, seed):
    """A huge V2 matches the troughs too, but only with quite another course of clearance."""
    model, patient = adult(occasions, days, hours, seed)
    fit = model.fit(patient)
    etas, weights, log_evidence = nested(model, patient, days, fit.eta_mean, 2 * fit.eta_cov)
    assert fit.log_evidence == pytest.approx(log_evidence, abs=0.01)
    limits = np.linspace(-2, 3, 11)[:, None]
    ours = (fit.particles.values[:, 3] > limits) @ fit.particles.weights
    assert ours == pytest.approx((etas[:, 3] > limits) @ weights, abs=0.01)


@pytest.mark.slow
def test_a_ridge_that_turns_a_corner_keeps_its_share():
    """One time of day cannot tell V1 from Q, and a hundredth of the weight lies round a bend."""
    typical = {"CL": 4, "V1": 40, "Q": 5, "V2": 50}
    spread = {"CL": 0.48, "V1": 0.36, "Q": 0.26, "V2": 0.17}
    error = pk.ResidualError(additive=0.1, proportional=0.106)
    model = pk.PopulationModel("iv", typical, spread, error, occasions=Occasions({"CL": 0.09}, 24))
    doses = pk.regimen(500, start=0, every=12, count=32, duration=1)
    values = [3.07, 6.92, 7.7, 7.25, 8.78, 9.77, 11.22, 8.57]
    patient = Patient("1", doses, list(map(Level, range(6, 360, 48), values)))
    fit = model.fit(patient)
    log_evidence = nested(model, patient, 16, fit.eta_mean, 3 * fit.eta_cov, groups=2**15)[2]
    assert fit.log_evidence == pytest.approx(log_evidence, abs=0.005)


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 10**6))
def test_moving_onto_the_ridge_changes_no_volume(seed):
    model, patient = adult(Occasions({"CL": 0.3, "V1": 0.3}, 24), 3, [2, 23.5], seed)
    likelihood, rng = Likelihood(model.case(patient), patient.levels), np.random.default_rng(seed)
    held, free = np.hsplit(np.eye(10)[:, [3, 2, 0, 1, *range(4, 10)]], [2])
    ridge = Ridge(likelihood, np.zeros(10), rng.normal(0, 1.5, (10, 200)), held, free)
    z, h = rng.normal(0, 0.7, (10, 1)), 0.003
    slopes = (ridge.offset(z + h * np.eye(10)) - ridge.offset(z - h * np.eye(10))) / (2 * h)
    assert abs(slopes).max() > 0.02
    assert np.linalg.det(np.eye(10) + slopes) == pytest.approx(1, abs=0.003)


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
    rng = np.random.default_rng(seed)
    amounts = rng.normal(0, 0.1, (6, 7, lasting + 1)) * np.tri(7, lasting + 1)
    u = rng.normal(0, 1.5, (7, 1))
    up, down = (bend(u + step * np.eye(7), amounts, lasting)[0] for step in (1e-6, -1e-6))
    sign, volume = np.linalg.slogdet((up - down) / 2e-6)
    assert (sign, volume) == pytest.approx((1, bend(u, amounts, lasting)[1][0]), abs=1e-5)
