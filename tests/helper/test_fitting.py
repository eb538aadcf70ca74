"""Fits and forecasts against NONMEM, dense grids, exact results and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp, ndtr, softmax

import pkforecast as pk
from pkforecast import Dose, Level, Patient, PopulationModel, ResidualError
from pkforecast.individual import sampling

MODEL = pk.models.phenobarbital
INFANTS = pk.datasets.phenobarbital()
FAR_OUT = pytest.mark.filterwarnings("ignore:Patient .* prior SDs from a typical patient")
PROBABILITIES = np.array([0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995])
WITH_TAILS = np.array([1e-6, 1e-4, *PROBABILITIES, 1 - 1e-4, 1 - 1e-6])


def infant(*levels, doses=None):
    return Patient("A7", doses or [Dose(0, 30)], levels, {"WGT": 1.6, "APGR": 8})


# NONMEM 7.5.1's individual estimates, from pheno.phi in Pharmpy's example.
@pytest.mark.parametrize(
    ("name", "eta"),
    [("1", (-0.0438608, 0.00543031)), ("5", (0.102019, 0.2835)), ("18", (0.337255, 0.0355324))],
)
def test_map_matches_nonmem(name, eta):
    assert MODEL.fit(INFANTS[name]).eta_map == pytest.approx(eta, abs=1e-5)


def check_against_dense_grid(model, patient, times, reach=1.6, size=200, tails=False):
    """Sum over an even grid in log ke and log V, using none of the helper's mathematics."""
    weight, apgar = patient.covariates["WGT"], patient.covariates["APGR"]
    volume = 0.984258 * weight * (1.158920 if apgar < 5 else 1)
    u, v = np.linspace(-reach, reach, size), np.linspace(-reach, reach, 2 * size)
    ke = 0.00469555 * weight / volume * np.exp(u)[:, None]
    eta = np.stack(np.broadcast_arrays(u[:, None] + v, v), axis=-1)

    def true(t):
        amount = sum(d.amount * np.exp(-ke * (t - d.time)) for d in patient.doses if d.time < t)
        return amount / (volume * np.exp(v))

    def sd(c):
        return np.hypot(model.error.additive, model.error.proportional * c)

    log_p = stats.multivariate_normal([0, 0], model.omega).logpdf(eta)
    for level in patient.levels:
        c = true(level.time)
        term = stats.norm.logcdf if level.below_limit else stats.norm.logpdf
        log_p += term(level.value, c, sd(c))
    keep = log_p > log_p.max() - 32
    weights, eta = softmax(log_p[keep]), eta[keep]

    fit = model.fit(patient)
    evidence = logsumexp(log_p) + np.log((u[1] - u[0]) * (v[1] - v[0]))
    assert fit.log_evidence == fit.particles.log_evidence == pytest.approx(evidence, abs=2e-4)
    assert fit.eta_mean == pytest.approx(weights @ eta, abs=1e-4)
    assert fit.eta_cov == pytest.approx(np.cov(eta.T, aweights=weights, ddof=0), abs=1e-5)
    for t in times:
        c = true(t)[keep]
        y = fit.forecast(t).icdf(WITH_TAILS)[:, None]
        measured = ndtr((y - c) / sd(c)) @ weights
        y = fit.forecast(t, measured=False).icdf(WITH_TAILS)[:, None]
        exact = np.clip(np.log(y / c) / (v[1] - v[0]) + 0.5, 0, 1) @ weights  # part of each cell
        for found in measured, exact:
            assert found == pytest.approx(WITH_TAILS, abs=2e-3)
            ratios = np.minimum(found, 1 - found) / np.minimum(WITH_TAILS, 1 - WITH_TAILS)
            assert not tails or (abs(np.log(ratios)) < np.log(1.5)).all()


@pytest.mark.parametrize("name", INFANTS)
def test_every_infant_matches_a_dense_grid(name):
    patient = INFANTS[name]
    check_against_dense_grid(MODEL, patient, [1, patient.times[-1] + 48], tails=True)


@FAR_OUT
@pytest.mark.parametrize(
    ("changes", "levels", "reach"),
    [
        ({}, [], 1.6),
        ({}, [Level(2, 200)], 3),
        ({}, [Level(2, 20), Level(100, 9, below_limit=True)], 1.6),
        ({"correlation": {("V", "CL"): -0.6}}, [Level(2, 25)], 1.8),
        ({"error": ResidualError(additive=2, proportional=0.1)}, [Level(50, 11)], 1.4),
        ({"error": ResidualError(additive=0.2)}, [Level(100, 14, below_limit=True)], 1.4),
    ],
    ids=["prior", "far tail", "censored", "correlated", "combined", "cliff"],
)
def test_awkward_cases_match_a_dense_grid(changes, levels, reach):
    check_against_dense_grid(replace(MODEL, **changes), infant(*levels), [3, 200], reach, 500)


@FAR_OUT
@pytest.mark.parametrize(("count", "noise"), [(1, 0.2), (500, 0.01), (3, 1e-4)])
def test_log_normal_error_has_an_exact_answer_however_rich_the_data(count, noise):
    model = PopulationModel("iv", {"V": 1, "ke": 0.1}, {"V": 0.3}, ResidualError(lognormal=noise))
    t = np.linspace(1, 20, count)
    residuals = -2.5 + noise * np.random.default_rng(1).standard_normal(count)  # 8 prior SDs out
    values = np.exp(residuals - 0.1 * t)
    fit = model.fit(Patient("1", [Dose(0, 1)], list(map(Level, t, values))))
    variance = 1 / (1 / 0.09 + count / noise**2)
    mean = -variance * residuals.sum() / noise**2
    assert fit.eta_map.item() == pytest.approx(mean, abs=1e-6)
    assert fit.eta_mean.item() == pytest.approx(mean, abs=1e-3 * variance**0.5)
    assert fit.eta_cov.item() == pytest.approx(variance, rel=1e-3)
    joint = stats.multivariate_normal(np.zeros(count), 0.09 + noise**2 * np.eye(count))
    assert fit.log_evidence == pytest.approx(
        joint.logpdf(residuals) - sum(np.log(values)), abs=1e-4
    )
    for measured in (True, False):
        exact = stats.lognorm(np.sqrt(variance + measured * noise**2), scale=np.exp(-mean - 1))
        found = fit.forecast(10, measured=measured).cdf(exact.ppf(PROBABILITIES))
        assert found == pytest.approx(PROBABILITIES, abs=1e-3)


@pytest.mark.parametrize("noise", [0.05, 0.005])
def test_both_flip_flop_modes_are_found(noise):
    variability = {"ka": 0.7, "ke": 0.5, "V": 0.6}
    error = ResidualError(proportional=noise)
    model = PopulationModel("oral", {"ka": 0.4, "ke": 0.2, "V": 20}, variability, error)
    t, patient = [0.5, 1, 2, 4, 6, 8, 12, 24, 36], Patient("1", [Dose(0, 100)])
    values = model.concentration(patient, t, np.log([0.5 / 0.4, 0.15 / 0.2, 1.5]))
    particles = model.fit(patient.with_levels(list(map(Level, t, values)))).particles
    # Swapping the rates leaves the likelihood as it was, so the prior alone sets the odds.
    eta, weights = particles.values, particles.weights
    gap = np.log(2) + eta[:, 0] - eta[:, 1]  # log(ka / ke)
    swapped = eta + gap[:, None] * [-1, 1, -1]
    prior = stats.multivariate_normal(np.zeros(3), model.omega)
    expected = (weights * prior.pdf(swapped) / prior.pdf(eta))[gap > 0].sum()
    assert 0.02 < expected < 0.5
    assert weights[gap < 0].sum() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(8))
def test_neither_twin_is_missed_whatever_the_patient(seed):
    typical, spread = {"ka": 0.35, "CL": 4, "V": 20}, {"ka": 0.8, "CL": 0.5, "V": 0.7}
    model = PopulationModel("oral", typical, spread, ResidualError(lognormal=0.03))
    design = Patient("1", [Dose(0, 100)], [Level(t, 1) for t in (0.5, 1, 2, 4, 8, 12, 23)])
    patient, _ = model.simulate(design, np.random.default_rng(seed))
    fit = model.fit(patient)
    eta, weights = fit.particles.values, fit.particles.weights
    gap = np.log(0.35 / 0.2) + eta[:, 0] - eta[:, 1] + eta[:, 2]  # log(ka / ke)
    heavier = np.sign(gap) == np.sign(weights @ np.sign(gap))
    prior = stats.multivariate_normal(np.zeros(3), model.omega)
    odds = prior.pdf(eta - gap[:, None] * [1, 0, 1]) / prior.pdf(eta)
    assert weights[~heavier].sum() == pytest.approx((weights * odds)[heavier].sum(), abs=0.005)
    # With one occasion, its effect only widens the prior: 0.4 and 0.3 make 0.5.
    occasions = pk.Occasions({"CL": 0.3}, 24)
    split = replace(model, variability=spread | {"CL": 0.4}, occasions=occasions)
    assert split.fit(patient).log_evidence == pytest.approx(fit.log_evidence, abs=0.01)


def test_four_random_effects_match_importance_sampling():
    typical = {"A": 2.8, "alpha": 2.2, "B": 0.4, "beta": 0.25}
    error = ResidualError(lognormal=0.15)
    model = PopulationModel("two-phase", typical, dict.fromkeys(typical, 0.4), error)
    t, y = np.array([0.25, 0.5, 1, 2]), np.array([1.5, 0.94, 0.48, 0.19])
    fit = model.fit(Patient("1", [Dose(0, 1)], list(map(Level, t, y))))
    proposal = stats.multivariate_normal(fit.eta_mean, 2 * fit.eta_cov)
    eta = stats.qmc.MultivariateNormalQMC(proposal.mean, proposal.cov, rng=1).random(2**19)
    a, alpha, b, beta = (list(typical.values()) * np.exp(eta)).T

    def true(t):
        return a * np.exp(-alpha * t) + b * np.exp(-beta * t)

    log_w = stats.norm.logpdf(eta, 0, 0.4).sum(axis=1) - proposal.logpdf(eta)
    log_w += stats.lognorm.logpdf(y[:, None], 0.15, scale=true(t[:, None])).sum(axis=0)
    assert fit.log_evidence == pytest.approx(logsumexp(log_w) - np.log(len(eta)), abs=1e-3)
    assert fit.eta_mean == pytest.approx(softmax(log_w) @ eta, abs=1e-3)
    limits = fit.forecast(6, measured=False).icdf(PROBABILITIES)[:, None]
    assert (true(6) < limits) @ softmax(log_w) == pytest.approx(PROBABILITIES, abs=1e-3)


def test_a_forecast_many_half_lives_ahead_is_still_accurate():
    error = ResidualError(proportional=0.1)
    model = PopulationModel("iv", {"ke": 0.2, "V": 1}, {"ke": 0.4, "V": 0.2}, error)
    z = stats.qmc.MultivariateNormalQMC(np.zeros(2), rng=1).random(2**16)
    c = np.exp(-0.2 * np.exp(0.4 * z[:, 0]) * 36 - 0.2 * z[:, 1])
    y = model.fit(Patient("1", [Dose(0, 1)])).forecast(36).icdf(PROBABILITIES)[:, None]
    assert ndtr((y - c) / (0.1 * c)).mean(axis=1) == pytest.approx(PROBABILITIES, abs=1e-3)


def test_predictive_intervals_reach_their_coverage_and_map_intervals_do_not():
    rng = np.random.default_rng(1)
    virtual = [MODEL.simulate(INFANTS["1"], rng) for _ in range(400)]
    fits = (MODEL.fit(patient.first_levels(1)) for patient, _ in virtual)
    pits = []
    for fit, (patient, eta) in zip(fits, virtual, strict=True):
        t, y = patient.times[-1], patient.values[-1]
        true = MODEL.concentration(patient, t, eta)
        measured, plug_in = (pk.pit(fit.forecast(t, method=m), y) for m in ("predictive", "map"))
        pits.append([measured, pk.pit(fit.forecast(t, measured=False), true), plug_in])
    covered = (abs(np.array(pits) - 0.5) < 0.45).mean(axis=0)
    assert covered[:2] == pytest.approx(0.9, abs=0.04)
    assert covered[2] < 0.85
    assert (stats.kstest(np.array(pits)[:, :2], "uniform").pvalue > 0.01).all()


def test_with_no_levels_the_fit_is_the_prior():
    fit = MODEL.fit(infant())
    assert fit.eta_map == pytest.approx([0, 0], abs=1e-6)
    assert fit.log_evidence == pytest.approx(0, abs=1e-5)
    assert fit.parameters == pytest.approx({"CL": 0.00469555 * 1.6, "V": 0.984258 * 1.6})


def test_a_regimen_replaces_later_doses_and_leaves_the_posterior_alone():
    plan = pk.regimen(5, start=24, every=12, count=4)
    recorded = MODEL.fit(infant(Level(2, 20), doses=[Dose(0, 30), Dose(24, 99)]))
    planned = MODEL.fit(infant(Level(2, 20), doses=[Dose(0, 30), *plan]))
    before = recorded.forecast(70).mean()
    assert recorded.forecast(70, regimen=plan).mean() == pytest.approx(planned.forecast(70).mean())
    assert recorded.forecast(70).mean() == before > 2 * planned.forecast(70).mean()


def test_a_regimen_that_replaces_a_steady_state_dose_keeps_the_doses_before_it():
    fit = MODEL.fit(infant(Level(0, 40), doses=[Dose(0, 4, steady_interval=12)]))
    same = pk.regimen(4, start=0, every=12, count=3)
    assert fit.forecast([0, 36], regimen=same).mean() == pytest.approx(fit.forecast(0).mean())


def test_a_regimen_stops_a_running_infusion():
    running, cut = (replace(MODEL, covers={}).fit(infant(doses=[Dose(0, h, h)])) for h in (100, 50))
    options = {"times": [30, 80], "regimen": [Dose(50, 10, 40)]}
    assert running.forecast(**options).mean() == pytest.approx(cut.forecast(**options).mean())


def test_rounding_cannot_move_a_forecast_to_the_other_side_of_a_dose():
    for every, time in (0.7, 2.1), (0.1, 0.3):  # 3 * every is just under, or just over, the time
        doses = pk.regimen(4, start=0, every=every, count=4)
        found = MODEL.concentration(infant(doses=doses), [time] * 2, after_dose=[False, True])
        assert found == pytest.approx(np.array([12, 16]) / (0.984258 * 1.6), rel=0.01)


def test_doses_and_levels_may_come_from_generators():
    patient = Patient("1", (Dose(t, 4) for t in (0, 12)), map(Level, [2], [3]))
    assert (len(patient.doses), len(patient.levels)) == (2, 1)


@pytest.mark.parametrize("method", ["map", "predictive"])
@pytest.mark.parametrize("measured", [True, False])
@pytest.mark.parametrize("error", [MODEL.error, ResidualError(lognormal=0.1)])
def test_before_any_dose_the_concentration_is_exactly_zero(method, measured, error):
    fit = replace(MODEL, error=error).fit(infant())
    forecast = fit.forecast([-1, 0, 1], method=method, measured=measured)
    assert forecast.ccdf(0) == pytest.approx([0, 0, 1])
    assert not np.any([forecast[:2].mean(), *forecast[:2].interval(), pk.crps(forecast[:2], 0)])


@pytest.mark.parametrize(
    "error", [ResidualError(additive=0.2, proportional=0.01), ResidualError(lognormal=0.02)]
)
def test_variance_splits_into_residual_error_and_parameters(error):
    model = PopulationModel("iv", {"V": 1, "ke": 0.1}, {"V": 0.3, "ke": 1e-6}, error)
    fit, true = model.fit(infant()), stats.lognorm(0.3, scale=30 / np.e)
    assert fit.forecast(10, measured=False).variance_parts() == pytest.approx((0, true.var()), 3e-3)
    noise = stats.lognorm(0.02) if error.lognormal else stats.norm(1, 0.01)
    parts = error.additive**2 + noise.var() * true.moment(2), noise.mean() ** 2 * true.var()
    assert fit.forecast([5, 10])[1].variance_parts() == pytest.approx(parts, rel=3e-3)


def test_a_level_in_the_wrong_unit_draws_a_warning():
    with pytest.warns(UserWarning, match="Patient A7 is 41 prior SDs.*units"):
        MODEL.fit(infant(Level(2, 20_000)))


def test_map_forecasts_and_shapes():
    fit = MODEL.fit(infant(Level(2, 20)))
    t = np.array([[1.0, 5, 9], [20, 40, 80]])
    true = 30 / fit.parameters["V"] * np.exp(-fit.parameters["CL"] / fit.parameters["V"] * t)
    assert fit.forecast(t, method="map").std() == pytest.approx(true * 0.0132410**0.5)
    assert fit.forecast(t, method="map", measured=False).icdf(0.9) == pytest.approx(true)
    assert fit.forecast(t).shape == (2, 3)
    assert fit.forecast(0).mean() == 0
    assert fit.forecast(0, after_dose=True).mean() > 15


def test_no_drug_before_the_first_dose_is_no_news():
    plain = MODEL.fit(infant(Level(2, 20)))
    fit = MODEL.fit(infant(Level(-1, 0), Level(0, 0.5, below_limit=True), Level(2, 20)))
    assert fit.log_evidence == plain.log_evidence


def test_a_posterior_beyond_the_sampler_is_refused(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_SIZE", 2**14)
    with pytest.raises(ValueError, match="Patient A7: the posterior could not be integrated"):
        replace(MODEL, error=ResidualError(additive=1e-4)).fit(infant(Level(100, 12)))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MODEL.fit(infant(Level(-1, 3.2, line=2))), r"3.2 at -1 h \(line 2\).*additive"),
        (lambda: MODEL.fit(infant(Level(5, 0))), "below the assay's limit"),
        (lambda: MODEL.fit(Patient("9", [], [], {"WT": 1, "APGR": 8})), "WGT.*patient 9.*WT"),
        (lambda: MODEL.fit(Patient("9", [], [], {"WGT": 1, "APGR": np.nan})), "APGR"),
        (lambda: MODEL.fit(Patient("9", [], [], {"WGT": "big", "APGR": 8})), "big"),
        (lambda: MODEL.fit(Patient("9", [], [], {"WGT": 0, "APGR": 8})), "is 0 for patient 9"),
        (
            lambda: replace(MODEL, typical=lambda: {"CL": 0, "V": 1}).fit(infant()),
            "CL for patient A7 is 0",
        ),
        (lambda: MODEL.fit(INFANTS), "one patient"),
        (lambda: MODEL.fit_all(infant()), "fit takes one"),
        (lambda: replace(MODEL, correlation=0.5), "name its pair"),
        (lambda: replace(MODEL, correlation={"CL": 0.5}), "pair of names"),
        (lambda: replace(MODEL, variability={"lag": 0.2}), "lag cannot"),
        (lambda: replace(MODEL, error=lambda: 0.1).fit(infant(Level(2, 20))), "ResidualError"),
        (lambda: MODEL.fit(infant()).auc(24, 12), "before its start"),
        (lambda: MODEL.fit(infant()).forecast(1, measured="no"), "True or False"),
        (lambda: MODEL.fit(infant()).log_score(31), "pk.Level"),
        (lambda: MODEL.fit(infant()).forecast(1, method="mean"), "predictive"),
        (lambda: MODEL.fit(infant()).forecast(1, regimen=[]), "stop dosing"),
        (lambda: MODEL.fit(infant()).forecast(np.arange(20_000)), "20,000 times"),
        (lambda: replace(MODEL, structure="nasal"), "choose from"),
        (lambda: replace(MODEL, typical={"CL": 1}), "needs"),
        (lambda: replace(MODEL, variability={"Q": 0.2}).fit(infant()), "Q"),
        (lambda: replace(MODEL, variability={"CL": -0.2}), "variability of CL"),
        (lambda: replace(MODEL, correlation={("CL", "V"): 1}), "between -1 and 1"),
        (lambda: replace(MODEL, correlation={("CL", "V"): 0.3, ("V", "CL"): 0}), "two values"),
        (lambda: replace(MODEL, variability={"CL": 30}), "percentage, write 0.3"),
        (lambda: ResidualError(proportional=15), "percentage, write 0.15"),
        (lambda: ResidualError(additive=1, lognormal=0.1), "alone"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
