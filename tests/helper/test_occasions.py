"""Occasions and backtests, against published cases, exact results and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import logsumexp, softmax

import pkforecast as pk
from pkforecast import Dose, Level, Occasions, Patient
from pkforecast.individual import sampling

BUSULFAN, QUINIDINE = pk.models.busulfan, pk.models.quinidine
DOSES = pk.regimen(80, start=0, every=24, count=4, duration=3)
CHILD = Patient("1", DOSES, list(map(Level, [3.25, 4, 6, 8], [4.9, 3.6, 1.9, 0.85])))
PATIENTS = pk.datasets.quinidine()


# From plain importance sampling from the prior, on kinetics written apart from the helper.
@pytest.mark.parametrize(
    ("occasions", "evidence", "means", "sds", "chance"),
    [
        (BUSULFAN.occasions, -1.133, [23.84, 23.59, 94.65], [1.26, 4.15, 10.53], 0.651),
        (None, -0.700, [23.74, 23.75, 94.98], [1.20, 1.20, 4.82], 0.852),
    ],
)
def test_busulfan(occasions, evidence, means, sds, chance):
    fit = replace(BUSULFAN, occasions=occasions).fit(CHILD)
    auc = fit.auc([0, 24, 0], [24, 48, 96])
    assert fit.log_evidence == pytest.approx(evidence, abs=0.003)
    assert auc.mean() == pytest.approx(means, rel=0.001)
    assert auc.std() == pytest.approx(sds, rel=0.01)
    assert auc.ccdf(90)[2] == pytest.approx(chance, abs=0.005)


# From the same source.
@pytest.mark.parametrize(
    ("name", "evidence", "inside", "scores"),
    [
        ("stable", -412.8, [107, 66, 24], [-1.089, -1.206, -1.242]),
        pytest.param(
            "drifting", -410.6, [107, 68, 28], [-1.061, -1.224, -1.183], marks=pytest.mark.slow
        ),
    ],
)
def test_quinidine(name, evidence, inside, scores):
    rows = pk.backtest(QUINIDINE[name], PATIENTS)
    following = np.unique(
        [f"{i} {n}" for i, n in zip(rows["id"], rows["seen"], strict=True)], True
    )[1]
    rows = {column: values[following] for column, values in rows.items()}
    assert rows["log_score"].sum() == pytest.approx(evidence, abs=0.1)
    group = np.where(rows["seen"] > 0, np.digitize(rows["horizon"], [72, 336], right=True), -1)
    assert [sum(group == n) for n in range(3)] == [116, 78, 31]
    assert [sum(abs(rows["pit"][group == n] - 0.5) < 0.45) for n in range(3)] == inside
    found = [rows["log_score"][group == n].mean() for n in range(3)]
    assert found == pytest.approx(scores, abs=0.003)


@pytest.mark.parametrize("rho", [0, 0.8, 1])
def test_a_drifting_volume_has_an_exact_answer(rho):
    """With ke fixed and log-normal error, the log levels are jointly normal."""
    error, drift = pk.ResidualError(lognormal=0.1), Occasions({"V": 0.25}, 24, correlation=rho)
    model = pk.PopulationModel("iv", {"V": 1, "ke": 0.01}, {"V": 0.3}, error, occasions=drift)
    t, ahead = np.array([30, 40, 48, 100, 250.0]), np.array([80, 255, 270, 500, 2000.0])
    misses = np.array([0.3, 0.1, -0.2, 0.5, 0.6])
    levels = list(map(Level, t, np.exp(misses - 0.01 * (t - 29))))
    fit = model.fit(Patient("1", [Dose(29, 1)], levels))
    n = np.append(t, ahead) // 24
    cov = 0.09 + 0.0625 * rho ** abs(n[:, None] - n)
    seen = cov[:5, :5] + 0.01 * np.eye(5)
    gain = cov[5:, :5] @ np.linalg.inv(seen)
    medians = np.exp(gain @ misses - 0.01 * (ahead - 29))
    exact = stats.lognorm(np.diag(cov[5:, 5:] - gain @ cov[:5, 5:]) ** 0.5, scale=medians)
    evidence = stats.multivariate_normal(np.zeros(5), seen).logpdf(misses)
    assert fit.log_evidence == pytest.approx(evidence - np.log(fit.patient.values).sum(), abs=0.003)
    p = np.linspace(0.02, 0.98, 25)[:, None]
    assert abs(fit.forecast(ahead, measured=False).cdf(exact.ppf(p)) - p).max() < 0.01
    assert fit.forecast(ahead, method="map").icdf(0.5) == pytest.approx(medians, rel=1e-3)
    eta = -0.09 * np.linalg.solve(seen, misses).sum()
    assert [*fit.eta_map, *fit.eta_mean] == pytest.approx([eta, eta], abs=0.002)


@pytest.mark.slow
def test_ninety_per_cent_intervals_hold_ninety_per_cent_only_with_occasions():
    rng, pits, stable = np.random.default_rng(1), [], replace(BUSULFAN, occasions=None)
    for _ in range(250):
        child, eta = BUSULFAN.simulate(CHILD, rng)
        true = BUSULFAN.auc(child, [24, 0], [48, 96], eta)
        pits.append([m.fit(child).auc([24, 0], [48, 96]).cdf(true) for m in (BUSULFAN, stable)])
    inside = (abs(np.array(pits) - 0.5) < 0.45).mean(axis=0)
    assert inside[0] == pytest.approx(0.9, abs=0.045) and inside[1, 0] < 0.45
    assert (stats.kstest(np.array(pits)[:, 0], "uniform").pvalue > 0.01).all()


def test_the_future_is_drawn_the_same_way_whatever_is_asked():
    first, second = BUSULFAN.fit(CHILD), BUSULFAN.fit(CHILD)
    second.forecast(2000)
    assert (first.trajectories(80).values == second.trajectories([80, 900]).values[:, :1]).all()


@pytest.mark.parametrize("name", ["10", "71", "76", "81"])
def test_rounding_error_does_not_change_the_draws(name):
    """Otherwise another computer would print other digits."""
    model, patient = QUINIDINE["drifting"], PATIENTS[name]
    nudged = (replace(model, variability={"CL": 0.23 + n * 1e-14, "V": 0.37}) for n in range(5))
    assert np.ptp([each.fit(patient).log_evidence for each in nudged]) < 1e-6


def test_a_steady_state_uses_the_values_of_its_own_occasion():
    doses = [Dose(30, 80, 3, steady_interval=6), Dose(60, 80, 3, steady_interval=6)]
    model = replace(BUSULFAN, occasions=Occasions({"CL": 0.2}, 24))
    found = model.auc(Patient("1", doses), [0, 30, 60], [6, 36, 66], np.log([1, 1, 2, 4]))
    assert found == pytest.approx(80 / 3.96 / np.array([2, 2, 4]))


@settings(max_examples=60, deadline=None)
@given(
    st.dictionaries(st.integers(1, 80), st.sampled_from(["plain", "steady", "reset"]), max_size=6),
    st.sets(st.integers(0, 90), min_size=1, max_size=3),
)
def test_a_level_feels_every_occasion_since_the_last_fresh_start(kinds, hours):
    options = {"plain": {}, "steady": {"steady_interval": 6}, "reset": {"reset": True}}
    doses = [Dose(0, 10), *(Dose(hour, 10, **options[kind]) for hour, kind in kinds.items())]
    model = replace(BUSULFAN, typical={"CL": 0.1, "V": 1}, occasions=Occasions({"CL": 0.2}, 5))
    effects = np.sin(np.arange(19))
    amount, troughs = 10.0, [0.0]
    for hour, rate in enumerate(np.repeat(0.1 * np.exp(effects), 5)):
        if kind := kinds.get(hour):
            amount = {"plain": amount + 10, "steady": -10 / np.expm1(-6 * rate), "reset": 10}[kind]
        troughs.append(amount := amount * np.exp(-rate))
    found = model.concentration(Patient("1", doses), [*hours], [0, 0, *effects])
    assert found == pytest.approx([troughs[hour] for hour in hours])


def test_censored_levels_and_an_oral_twin_match_weighted_draws_from_the_prior():
    typical, spread = {"ka": 0.4, "CL": 4, "V": 20}, {"ka": 0.7, "CL": 0.3, "V": 0.5}
    error, occasions = pk.ResidualError(proportional=0.2), Occasions({"CL": 0.2}, 24)
    model = pk.PopulationModel("oral", typical, spread, error, occasions=occasions)
    patient = Patient("1", [Dose(0, 100), Dose(24, 100)], [Level(3, 2), Level(40, 0.2, True)])
    eta = stats.qmc.MultivariateNormalQMC(np.zeros(6), rng=9).random(2**18)
    eta *= [0.7, 0.3, 0.5, 0.2, 0.2, 0.2]
    early, late, true = model.concentration(patient, [3, 40, 50], eta)
    log_w = stats.norm.logpdf(2, early, 0.2 * early) + stats.norm.logcdf(0.2, late, 0.2 * late)
    fit, p = model.fit(patient), np.linspace(0.02, 0.98, 25)
    assert fit.log_evidence == pytest.approx(logsumexp(log_w) - np.log(len(eta)), abs=0.01)
    limits = fit.forecast(50, measured=False).icdf(p)[:, None]
    assert (true < limits) @ softmax(log_w) == pytest.approx(p, abs=0.01)


def test_a_child_with_almost_no_drug_is_fitted_with_a_warning():
    with pytest.warns(UserWarning, match="taken as recorded"):
        fit = BUSULFAN.fit(CHILD.with_levels([Level(4, 0.1)]))
    # With one occasion, its effects only widen the prior.
    wide = BUSULFAN.omega + np.diag([0.1288, 0.1334]) ** 2
    eta = np.stack(np.meshgrid(*[np.linspace(-4, 5, 600)] * 2), axis=-1).reshape(-1, 2)
    true = replace(BUSULFAN, occasions=None).concentration(CHILD, 4, eta)
    log_p = stats.multivariate_normal([0, 0], wide).logpdf(eta)
    log_p += stats.norm.logpdf(0.1, true, np.hypot(0.0222, 0.106 * true))
    assert fit.log_evidence == pytest.approx(logsumexp(log_p) + 2 * np.log(9 / 599), abs=0.01)


def test_a_fit_that_fails_its_own_check_is_refused(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_SIZE", 2**13)
    precise = replace(BUSULFAN, error=pk.ResidualError(proportional=1e-5))
    with pytest.raises(ValueError, match="could not be integrated"):
        precise.fit(CHILD.with_levels(CHILD.levels[-1:]))


def daily(days):
    doses = pk.regimen(80, start=0, every=24, count=days, duration=3)
    return Patient("1", doses, [Level(24 * day + 4, 3.6) for day in range(days)])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Occasions({"CL": 0.1}, 24, correlation=1.5), "correlation is 1.5"),
        (lambda: Occasions({"CL": 0.1}, 0), "every is 0"),
        (lambda: Occasions({"CL": 13}, 24), "percentage, write 0.13"),
        (lambda: Occasions({"lag": 0.1}, 24), "lag cannot"),
        (lambda: Occasions(0.1, 24), "needs SDs"),
        (lambda: replace(BUSULFAN, occasions={"CL": 0.1}), "pk.Occasions"),
        (lambda: replace(BUSULFAN, occasions=Occasions({"Q": 0.1}, 24)), r"occasions names \['Q"),
        (lambda: replace(BUSULFAN, occasions=Occasions({"V": 0.1}, 1e-6)).fit(CHILD), "is 1,000"),
        (lambda: BUSULFAN.fit(CHILD).forecast(1e9), "limit is 500"),
        (lambda: BUSULFAN.fit(daily(50)), "50 occasions bear on 102 .* limit is 100"),
        (lambda: BUSULFAN.fit(CHILD).forecast(9, regimen=[Dose(-1, 80)]), "at 0 h or later"),
        (lambda: BUSULFAN.concentration(CHILD, 50, np.zeros(6)), "at least 8"),
        (lambda: pk.backtest(PATIENTS, BUSULFAN), "first argument"),
        (lambda: pk.backtest(BUSULFAN, CHILD), "list or dictionary"),
        (lambda: pk.backtest(BUSULFAN, ["1"]), "patient"),
        (lambda: pk.backtest(BUSULFAN, [CHILD], method="mean"), "predictive"),
        (lambda: pk.backtest(BUSULFAN, [CHILD], seen=-1), "seen is -1"),
        (lambda: pk.backtest(BUSULFAN, [CHILD], seen=[1, 1.5]), "whole number"),
        (lambda: pk.backtest(BUSULFAN, [CHILD], interval=90), "write 0.9"),
    ],
)
def test_nonsense_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("method", ["predictive", "map"])
@pytest.mark.parametrize("names", [["stable"], ["drifting"], ["stable", "drifting"]])
def test_a_backtest_is_the_plain_loop(method, names):
    patient, expected = PATIENTS["4"], []
    rows = pk.backtest({name: QUINIDINE[name] for name in names}, [patient], method=method)
    for seen in range(len(patient.levels)):
        fits = [QUINIDINE[name].fit(patient.first_levels(seen)) for name in names]
        weights = softmax([fit.log_evidence for fit in fits])
        times, values = patient.times[seen:], patient.values[seen:]
        f = pk.average([fit.forecast(times, method=method) for fit in fits], weights)
        since = times - (patient.times[seen - 1] if seen else patient.dose_times[0])
        columns = times, since, values, f.mean(), f.cdf(values), f.logpdf(values)
        expected += [(seen, *row) for row in zip(*columns, strict=True)]
    assert list(rows) == ["id", "seen", "time", "horizon", "level", "mean", "pit", "log_score"]
    found = np.array(list(rows.values())[1:]).T
    assert found == pytest.approx(np.array(expected), abs=0.01, rel=0.005)


@pytest.mark.parametrize("method", ["predictive", "map"])
@pytest.mark.parametrize("seen", [2, [0, 1, 3], range(9, 99)])
def test_a_backtest_from_some_origins_gives_their_intervals(method, seen):
    patient, expected = PATIENTS["4"], []
    rows = pk.backtest(QUINIDINE, [patient], method=method, seen=seen, interval=0.8)
    for n in (n for n in np.atleast_1d(seen) if n < len(patient.levels)):
        fits = [model.fit(patient.first_levels(n)) for model in QUINIDINE.values()]
        forecasts = [fit.forecast(patient.times[n:], method=method) for fit in fits]
        f = pk.average(forecasts, softmax([fit.log_evidence for fit in fits]))
        columns = f.cdf(patient.values[n:]), *f.icdf([[0.1], [0.5], [0.9]])
        expected += [(n, *row) for row in zip(*columns, strict=True)]
    found = np.transpose([rows[name] for name in ("seen", "pit", "low", "median", "high")])
    assert found == pytest.approx(np.reshape(expected, (-1, 5)), abs=0.01, rel=0.01)


@pytest.mark.parametrize("method", ["predictive", "map"])
@pytest.mark.parametrize("slip", [(1, 1, 10), (1, 1, 4.3), (1, 1e-3, 1), (1e-3,) * 3])
def test_a_backtest_warns_of_a_level_in_other_units(method, slip):
    doses = [Dose(0, 30), *pk.regimen(4, start=12, every=12, count=10)]
    levels = list(map(Level, [2, 60, 110], np.multiply([20, 25, 29], slip)))
    infant = Patient("1", doses, levels, {"WGT": 1.5, "APGR": 8})
    with pytest.warns(UserWarning, match="units"):
        pk.backtest(pk.models.phenobarbital, [infant], method=method)


@pytest.mark.filterwarnings("ignore:Patient")
def test_a_backtest_goes_on_after_a_level_that_leaves_one_particle():
    patient = Patient("1", [Dose(0, 4.5)], list(map(Level, [1, 5, 24], [60, 7, 1.5])))
    rows = pk.backtest(pk.models.theophylline, [patient])
    expected = pk.models.theophylline.fit(patient.first_levels(1)).forecast([5, 24]).mean()
    assert rows["mean"][rows["seen"] == 1] == pytest.approx(expected, rel=0.005)


def test_a_light_twin_is_found_with_only_two_lasting_effects():
    typical, error = (
        {"ka": 0.3, "CL": 3, "ke": 0.1},
        pk.ResidualError(additive=0.01, proportional=0.05),
    )
    spread, occasions = {"ka": 1, "ke": 1}, Occasions({"CL": 0.15}, 24)
    model = pk.PopulationModel("oral", typical, spread, error, occasions=occasions)
    values = [1.953, 2.952, 3.804, 3.526, 2.758, 2.15, 1.019]
    patient = Patient("1", [Dose(0, 200)], list(map(Level, [0.5, 1, 2, 4, 8, 12, 23], values)))
    # With one occasion, its effect is just one more lasting effect.
    same = replace(model, occasions=None, variability=spread | {"CL": 0.15})
    found, expected = (
        (p := each.fit(patient).particles).weights @ (p.values[:, 0] < 0) for each in (model, same)
    )
    assert found == pytest.approx(expected, abs=0.005) and expected > 0.03


@pytest.mark.filterwarnings("ignore:Patient")
@pytest.mark.parametrize("method", ["predictive", "map"])
def test_no_later_level_reaches_a_forecast(method):
    patient = PATIENTS["4"]
    wild = [*patient.levels[:2], *(replace(v, value=v.value * 5) for v in patient.levels[2:-1])]
    true, changed = (
        pk.backtest(QUINIDINE, [p], method=method) for p in (patient, patient.with_levels(wild))
    )
    shared = (true["seen"] <= 2) & (true["time"] < patient.times[-1])
    assert changed["mean"][changed["seen"] <= 2] == pytest.approx(true["mean"][shared], rel=1e-12)


@pytest.mark.filterwarnings("ignore:Patient")
def test_a_backtest_scores_censored_and_far_levels_as_a_fit_does():
    model, levels = pk.models.phenobarbital, [Level(2, 17), Level(50, 15, True), Level(90, 310)]
    infant = pk.datasets.phenobarbital()["1"].with_levels(levels)
    rows = pk.backtest(model, [infant, infant.first_levels(0)])
    fits = [model.fit(infant.first_levels(seen)) for seen in range(3)]
    expected = [fit.log_score(level) for n, fit in enumerate(fits) for level in levels[n:]]
    assert rows["log_score"] == pytest.approx(expected, abs=0.02)
    assert list(np.isnan(rows["pit"])) == list(rows["time"] == 50)


@pytest.mark.parametrize("method", ["predictive", "map"])
@pytest.mark.parametrize("seen", [None, 1])
def test_a_backtest_checks_the_last_level_too(method, seen):
    model, covariates = pk.models.vancomycin["Thomson"], {"WGT": 80, "CRCL": 90}
    adult = Patient("1", [Dose(0, 1000, 1)], [Level(5, 10), Level(8771, 3)], covariates)
    with pytest.raises(ValueError, match="no dose can explain"):
        pk.backtest(model, [adult], method=method, seen=seen)
    with pytest.warns(UserWarning, match="units"):
        in_ng = adult.with_levels([Level(5, 10), Level(9, 7000)])
        pk.backtest(model, [in_ng], method=method, seen=seen)
