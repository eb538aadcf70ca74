"""Lab 5's ward does many patients' arithmetic at once. It must agree with fitting them in turn."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats

import pkforecast as pk
from pkcourse import ward
from pkcourse.lesson import InputError
from pkcourse.ward import ending, strategies, trial
from pkcourse.ward.bedside import MODELS, OUTSIDER, chart
from pkcourse.ward.orders import two_level_auc

AMOUNTS = np.arange(0, 2501, 250.0)
SIZE = 600

pytestmark = pytest.mark.filterwarnings("ignore:Patient on the ward")


def loss(auc):
    return (np.maximum(400 - auc, 0) + 2 * np.maximum(auc - 600, 0)) / 100


PROTOCOL = ward.Protocol(AMOUNTS, 25, loss, aim=500, trough=15)


@pytest.fixture(scope="module")
def wards():
    return {inside: ward.run_trial(PROTOCOL, SIZE, inside, seed=7)[0] for inside in (True, False)}


def last_morning(result, row):
    weight, crcl = trial.CHARTS[row * len(trial.CHARTS) // SIZE]
    loading, *earlier, chosen = result.doses[row]
    drawn = zip(trial.HOURS, result.levels[row], strict=True)
    levels = [pk.Level(hour, value) for hour, value in drawn if np.isfinite(value)]
    record = replace(chart(weight, crcl), doses=ward.infusions(earlier, loading), levels=levels)
    plans = [ward.infusions([*earlier, amount, amount], loading) for amount in AMOUNTS]
    return record, plans, list(AMOUNTS).index(chosen)


def agrees_with_the_helper(result, row, names, select=False):
    record, plans, chosen = last_morning(result, row)
    fits = [MODELS[name].fit(record) for name in names]
    weights = pk.model_probabilities([fit.log_evidence for fit in fits])
    if select:
        weights = 1.0 * (weights == weights.max())
    forecasts = [pk.average([f.auc(96, 120, regimen=p) for f in fits], weights) for p in plans]
    losses = [f.weights @ loss(f.means) for f in forecasts]
    assert losses[chosen] < min(losses) + 0.03
    forecast = forecasts[chosen]
    assert result.pit[row] == pytest.approx(forecast.cdf(result.auc[row]), abs=0.06)
    assert result.promise[row] == pytest.approx(forecast.cdf(600) - forecast.cdf(400), abs=0.06)


@pytest.mark.parametrize("row", range(20, SIZE, 150))
def test_averaging_and_selection_agree_with_the_helper(wards, row):
    agrees_with_the_helper(wards[True]["Averaged"], row, MODELS)
    agrees_with_the_helper(wards[True]["Selected"], row, MODELS, select=True)


@pytest.mark.parametrize("name", MODELS)
def test_a_patient_far_from_typical_is_dosed_as_the_helper_would(wards, name):
    """Particles drawn from the prior itself miss such patients, and make a model look bad."""
    result = wards[False][name]
    by_first_trough = np.argsort(result.levels[:, 0])
    for row in by_first_trough[[-12, -24, -36]]:
        record, plans, chosen = last_morning(result, row)
        fit = MODELS[name].fit(record)
        losses = [(f := fit.auc(96, 120, regimen=p)).weights @ loss(f.means) for p in plans]
        assert losses[chosen] < min(losses) + 0.1


def test_the_map_strategy_agrees_with_the_helper(wards):
    for inside, row in zip([True, False] * 10, range(5, SIZE, 30), strict=True):
        record, plans, chosen = last_morning(wards[inside]["MAP"], row)
        fit = MODELS["Thomson"].fit(record)
        misses = [abs(fit.auc(96, 120, regimen=p, method="map").mean() - 500) for p in plans]
        assert misses[chosen] < min(misses) + 5


def test_the_true_prior_is_calibrated_and_a_narrow_model_is_not(wards):
    assert stats.kstest(wards[True]["Averaged"].pit, "uniform").pvalue > 0.01
    assert stats.kstest(wards[True]["Thomson"].pit, "uniform").pvalue < 1e-4


def test_a_level_is_drawn_as_soon_as_the_kidneys_fail():
    assert strategies.sample_times([100, 95, 90, 90]) == [24, 64, 72]
    assert strategies.sample_times([100, 100, 60]) == [24, 48]
    assert strategies.sample_times([100]) == []


def test_the_rules_of_thumb_by_hand():
    given, levels = np.array([[2000, 1000.0]] * 3), np.array([[30], [15], [-1.0]])
    morning = strategies.Morning(80, (100, 50), given, levels)
    assert list(strategies.trough_rule(morning, PROTOCOL)[0]) == [250, 500, 1000]
    given, levels = np.array([[2000, 1000, 1000, 1000.0]]), np.array([[15, 34, 19.0]])
    morning = strategies.Morning(80, (100,) * 4, given, levels)
    assert strategies.two_levels(morning, PROTOCOL)[0] == 750  # an AUC of 675


def test_two_levels_give_the_auc_of_one_compartment_at_steady_state():
    record = replace(
        chart(80, [70]), doses=pk.regimen(1000, start=0, every=12, count=30, duration=2)
    )
    early, trough = MODELS["Buelga"].concentration(record, [352, 360])
    assert two_level_auc(early, trough) == pytest.approx(2000 / (1.08 * 0.06 * 70), rel=0.002)
    assert two_level_auc(np.array([20, 15]), np.array(20)) == pytest.approx(24 * 20, rel=0.01)


def test_cockcroft_gault():
    assert ward.cockcroft_gault(50, 80, 1.0, female=False) == pytest.approx(100)
    assert ward.cockcroft_gault(68, 72, 2.0, female=True) == pytest.approx(30.6)
    for patient in (ward.admit(number, 25) for number in range(200)):
        assert patient.creatinine == pytest.approx(patient.creatinine.round(1))
        assert 10 <= min(patient.crcl) <= max(patient.crcl) <= 250


def test_orders_set_the_times_of_the_doses():
    doses = ward.infusions([(500, 8), 0, (750, 24), 1000], 2000)
    given = [(dose.time, dose.amount) for dose in doses]
    assert given == [(0, 2000), (8, 500), (16, 500), (48, 750), (72, 1000), (84, 1000)]


def test_a_hidden_patients_curve_is_that_of_an_ode_solver():
    crcl, orders = [100, 100, 60, 45, 45], [1250, (750, 8), 0, (750, 24), 500]
    patient = ward.HiddenPatient(80, crcl, 2000, OUTSIDER, [0, 0, 0], 3)
    doses, state, areas = ward.infusions(orders, 2000), np.zeros(3), []
    for hour in range(0, 120, 2):
        clearance = 0.6 + 0.026 * [100, 60, 45, 45, 45][hour // 24]  # a day ahead of the chart
        rate = sum(dose.amount / 2 for dose in doses if dose.time == hour)

        def change(_, y, clearance=clearance, rate=rate):
            flow = 8 * (y[0] / 24 - y[1] / 32)
            return [rate - clearance * y[0] / 24 - flow, flow, y[0] / 24]

        state = integrate.solve_ivp(change, (0, 2), state, rtol=1e-8, atol=1e-8).y[:, -1]
        areas.append(state[2])
    assert patient.aucs(orders) == pytest.approx(np.diff([0, *areas[11::12]]), rel=1e-5)
    assert list(patient.record(orders).covariates["CRCL"].values()) == crcl


@pytest.mark.parametrize(
    ("orders", "day", "verdict", "words"),
    [
        ([1000, 1000, 1000, 0, 0], 3, "high", "2000 mg was too much"),
        ([1000, 1000, 1000, 0, 0], 3, "high", "the clearance had fallen by 40%"),
        ([1000, 1000, 2000, 0, 0], 4, "high", "too late even to hold"),
        ([1000, 1000, 1250, 250, 0], 4, "high", "500 mg was not too much in itself"),
        ([250, 250, 0, 0, 0], 2, "low", "needed 1350 to 2020 mg a day"),
        ([0, 750, 0, 0, 0], 2, "low", "would have been enough in time"),
    ],
)
def test_the_ending_says_why_a_day_missed(orders, day, verdict, words):
    crcl = [100, 100, 60, 45, 45]
    patient = ward.HiddenPatient(80, crcl, 2000, MODELS["Thomson"], [-0.3, 0, 0, -0.6], 3)
    found = ending.review(patient, orders, PROTOCOL)[day - 1]
    assert found.verdict == verdict and words in found.why


def test_a_rival_is_scored_as_a_player_who_gave_its_doses_would_be():
    patient = ward.admit(9, 25)
    doses, score = ending.rivals(patient, PROTOCOL)["Averaged"]
    assert score.loss == pytest.approx(loss(patient.aucs(doses))[1:].sum())
    for day, dose in enumerate(doses):
        record = patient.record(doses[:day], strategies.sample_times(patient.crcl))
        fits = [model.fit(record) for model in MODELS.values()]
        weights = pk.model_probabilities([fit.log_evidence for fit in fits])

        def expected(amount, day=day, fits=fits, weights=weights):
            plan = ward.infusions([*doses[:day], amount, amount], patient.loading)
            each = [fit.auc(24 * day + 24, 24 * day + 48, regimen=plan) for fit in fits]
            return (mixed := pk.average(each, weights)).weights @ loss(mixed.means)

        assert expected(dose) < min(expected(max(dose - 250, 0)), expected(dose + 250)) + 0.02


def test_a_hidden_patient_shows_nothing_early_and_never_changes(capsys):
    record = ward.play(ward.admit(12, 25), [1000, (750, 8)], [24, 30.5, 72], PROTOCOL)
    early = capsys.readouterr().out
    assert "followed" not in early and "72 h" not in early and "morning of day 3" in early
    assert list(record.times) == [24, 30.5] and list(record.covariates["CRCL"]) == [0, 24, 48]
    orders = [1000, (750, 8), 0, 0, 500]
    later = ward.play(ward.admit(12, 25), orders, [30.5, 72, 24], loss)  # a loss will do
    assert later.levels[:2] == record.levels
    total = loss(ward.admit(12, 25).aucs(orders)[1:]).sum()
    (mine,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("You")]
    assert mine.split()[1] == f"{total:.2f}"


def test_the_orders_on_a_finished_chart_are_aligned_as_text(monkeypatch):
    monkeypatch.setattr("pkcourse.ward.notebook.display", (shown := []).append)
    ward.show_chart(ward.admit(12, 25), [1000] * 5)
    assert shown[0].alignments == ["right", "right", "right", "left"]


@pytest.mark.parametrize("orders", [[0] * 4, [1000] * 4, [(2500, 8)] * 4])
def test_whatever_a_student_gives_the_models_can_be_fitted(orders):
    for number in range(4):
        record = ward.admit(number, 35).record(orders, [0, 2, 24, 96])
        for model in MODELS.values():
            assert model.fit(record).auc(72, 96).mean() > 0


@pytest.mark.parametrize(
    ("doses", "samples"),
    [
        ([1000] * 6, []),
        (["1 g"], []),
        ([-1], []),
        ([1.25], []),
        ([float("nan")], []),
        ([(1000, 18)], []),
        ([(24, 1000)], []),
        ([(1000, 12, 2)], []),
        ((750, 24), []),
        ([1000], [200]),
        ([1000], ["24 h"]),
    ],
)
def test_orders_that_make_no_sense_get_a_sentence(doses, samples):
    with pytest.raises(InputError):
        ward.play(ward.admit(1, 25), doses, samples, PROTOCOL)


def waiting(rule):
    """The rule, for a ward that does not act on a trough drawn before the fourth dose."""
    return lambda now, protocol: (strategies.no_levels if now.hour == 24 else rule)(now, protocol)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3, 4])
@pytest.mark.parametrize("inside", [True, False])
def test_the_labs_conclusions_survive_other_seeds_and_rivals(inside, seed):
    results, surprised = ward.run_trial(PROTOCOL, 2400, inside, seed)
    mean = {name: loss(result.auc).mean() for name, result in results.items()}
    held = {name: np.mean(abs(result.pit - 0.5) < 0.45) for name, result in results.items()}
    singles = [mean[name] for name in MODELS]
    assert max(singles) < mean["Two levels"] < mean["Trough rule"]
    assert mean["Averaged"] - min(singles) < max(singles) - mean["Averaged"]
    assert abs(mean["Selected"] - mean["Averaged"]) < 0.03
    assert inside or mean["Goti"] < mean["Averaged"]
    assert held["Thomson"] < held["Selected"] < held["Averaged"] < held["Goti"] > 0.9
    assert all(np.mean(abs(result.pit - 0.5) < 0.45) < 0.75 for result in surprised.values())

    rules = {name: ward.STRATEGIES[name] for name in ("Trough rule", "Two levels")}
    rules |= {f"{name}, waiting": waiting(rule) for name, rule in rules.items()}
    rules |= {"Nomogram": ward.nomogram, "Cautious": ward.cautious_trough}
    lower = replace(PROTOCOL, aim=460, trough=12)
    tuned, _ = ward.run_trial(lower, 2400, inside, seed, rules | {"MAP": ward.map_of("Goti")})
    assert loss(tuned.pop("MAP").auc).mean() == pytest.approx(mean["Averaged"], abs=0.04)
    assert min(loss(result.auc).mean() for result in tuned.values()) > mean["Averaged"] + 0.08
    again = {name: loss(result.auc).mean() for name, result in tuned.items()}
    assert again["Two levels"] < again["Cautious"] < again["Trough rule"]
    assert (again["Nomogram"] < mean["Trough rule"]) == inside


@pytest.mark.slow
@pytest.mark.parametrize("inside", [True, False])
def test_the_average_still_beats_the_calculator_when_levels_are_far_more_precise(inside):
    rng, lower = np.random.default_rng(2), replace(PROTOCOL, aim=460, trough=12)
    groups = [trial.admit_group(kg, tuple(crcl), 100, inside, rng) for kg, crcl in trial.CHARTS]
    precise = [replace(group, noise=group.noise / 3) for group in groups]
    averaged, by_hand = (
        np.mean([loss(trial.treat(g, ward.STRATEGIES[name], lower)[0].auc) for g in precise])
        for name in ("Averaged", "Two levels")
    )
    assert averaged < 0.8 * by_hand


def test_the_nomogram_and_the_cautious_rule_by_hand():
    given, levels = np.array([[2000, 1000.0]] * 2), np.array([[3.75], [60]])
    morning = strategies.Morning(80, (100, 100), given, levels)
    assert list(ward.cautious_trough(morning, PROTOCOL)[0]) == [1500, 500]  # √2 and √¼ of 1000
    morning = strategies.Morning(80, (100, 66), given, levels)
    assert list(ward.nomogram(morning, PROTOCOL)[0]) == [750, 750]  # 500 × 2.99 L/h, in two doses


def test_whether_to_hold_on_day_3_depends_on_how_far_creatinine_lags():
    """The solution to Lab 5's Question 4, by the expected loss of today and tomorrow together."""
    story = ward.HiddenPatient(80, [100, 100, 59], 2000, MODELS["Thomson"], [-0.3, 0, 0, -0.6], 3)
    record, days = story.record([1250, 1000], [24, 48]), np.array([48, 72])

    def losses_of_holding_0_1_and_2_doses(yesterday, today):
        lived = replace(record, covariates=chart(80, [100, yesterday, today]).covariates)
        fits = [model.fit(lived) for model in MODELS.values()]
        weights = pk.model_probabilities([fit.log_evidence for fit in fits])
        found = np.zeros(3)
        for held, (factor, chance), (fit, weight) in product(
            range(3), [(1.3, 0.2), (1, 0.3), (0.7, 0.5)], zip(fits, weights, strict=True)
        ):
            plan = pk.regimen(500, start=48 + 12 * held, every=12, count=4, duration=2)
            aucs = fit.auc(days, days + 24, regimen=plan, covariates={"CRCL": {72: factor * today}})
            found[held] += (
                chance * weight * sum(f.weights @ loss(f.means) for f in (aucs[0], aucs[1]))
            )
        return found

    ours, one, _ = losses_of_holding_0_1_and_2_doses(100, 59)
    assert one > ours + 0.25
    ours, one, _ = losses_of_holding_0_1_and_2_doses(59, 41)
    assert one == pytest.approx(ours, abs=0.1)
    ours, _, both = losses_of_holding_0_1_and_2_doses(50, 25)
    assert both < ours
