"""The closed forms against an ODE solver, and the patient record."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import pkforecast as pk
from pkforecast import Dose, Level, Patient


def concentration(structure, typical, doses, times, **options):
    variability = {next(iter(typical)): 0.3}
    model = pk.PopulationModel(structure, typical, variability, pk.ResidualError(additive=1))
    return model.concentration(Patient("1", doses), times, **options)


def solve(matrix, doses, times):
    """Amounts, just before any dose at that time, with doses entering the first compartment."""
    stops = sorted({*times, *(d.time for d in doses), *(d.time + d.duration for d in doses)})
    first = np.eye(len(matrix))[0]
    found = {stops[0]: 0 * first}
    for a, b in pairwise(stops):
        state = found[a] + first * sum(d.amount for d in doses if d.time == a and not d.duration)
        rate = sum(d.amount / d.duration for d in doses if d.time <= a < d.time + d.duration)
        found[b] = solve_ivp(
            lambda t, x, rate=rate: np.array(matrix) @ x + rate * first,
            (a, b),
            state,
            method="DOP853",
            rtol=1e-10,
            atol=1e-12,
        ).y[:, -1]
    return np.array([found[t] for t in times])


hours = st.integers(0, 48).map(lambda n: n / 2)
boluses = st.lists(st.builds(Dose, hours, st.floats(0, 100)), max_size=4)
mixed = st.lists(st.builds(Dose, hours, st.floats(0, 100), st.sampled_from([0, 1, 9])), max_size=4)
times = st.lists(hours, min_size=1, max_size=4)
quick = settings(max_examples=25, deadline=None)


@quick
@given(mixed, times, st.floats(0.01, 1))
def test_boluses_and_overlapping_infusions(doses, times, k):
    found = concentration("iv", {"CL": 7 * k, "V": 7}, doses, times)
    assert found == pytest.approx(solve([[-k]], doses, times)[:, 0] / 7, abs=1e-7)


@quick
@given(boluses, times, st.sampled_from([0.02, 0.2, 0.2 + 1e-13, 0.2 - 1e-8, 3.0]))
def test_oral_doses_with_ka_at_near_and_far_from_ke(doses, times, ka):
    found = concentration("oral", {"ka": ka, "ke": 0.2, "CL": 1}, doses, times)
    assert found == pytest.approx(solve([[-ka, 0], [ka, -0.2]], doses, times)[:, 1] / 5, abs=1e-7)


@quick
@given(mixed, times)
def test_two_phases_are_two_compartments(doses, times):
    k10, k12, k21, volume = 0.3, 0.5, 0.2, 4
    matrix = [[-k10 - k12, k21], [k12, -k21]]
    beta, alpha = np.sort(-np.linalg.eigvals(matrix))
    a = (alpha - k21) / (alpha - beta) / volume
    typical = {"A": a, "alpha": alpha, "B": 1 / volume - a, "beta": beta}
    found = concentration("two-phase", typical, doses, times)
    assert found == pytest.approx(solve(matrix, doses, times)[:, 0] / volume, abs=1e-7)


@pytest.mark.parametrize(
    ("ka", "duration"), [(None, 0), (None, 2), (None, 8), (1.1, 0), (0.3, 0), (0.2, 0)]
)
def test_steady_state_is_the_limit_of_many_doses(ka, duration):
    times = [-11, 0, 1, 2, 7, 8, 9, 30]
    history = pk.regimen(50, start=-160, every=8, count=21, duration=duration)
    matrix = [[-ka, 0], [ka, -0.3]] if ka else [[-0.3]]
    expected = solve(matrix, [*history, Dose(8, 20)], times)[:, -1]
    model = ("oral", {"ka": ka, "ke": 0.3, "V": 1}) if ka else ("iv", {"ke": 0.3, "V": 1})
    doses = [Dose(0, 50, duration, steady_interval=8), Dose(8, 20)]
    assert concentration(*model, doses, times) == pytest.approx(expected, rel=1e-7)
    superseded = [Dose(-3, 900, 0 if ka else 20), *doses]
    assert concentration(*model, superseded, times[2:]) == pytest.approx(expected[2:], rel=1e-7)


@pytest.mark.parametrize(("interval", "hour"), [(0.1, -0.3), (0.7, -2.1), (12, -24), (12, 0)])
def test_a_trough_before_an_opening_steady_state_is_the_same_trough(interval, hour):
    whole = Patient("1", [Dose(0, 10, steady_interval=interval)])
    trough = 10 / np.expm1(0.3 * interval)
    for doses in whole.doses, whole.until(hour).doses:
        assert concentration("iv", {"ke": 0.3, "V": 1}, doses, hour) == pytest.approx(trough)
    assert whole.until(hour).dose_times == pytest.approx([hour - interval])


def test_a_level_at_a_dose_time_is_a_trough_unless_marked():
    doses = [Dose(0, 10), Dose(1, 10)]
    typical = {"A": 1, "alpha": np.log(2)}
    found = concentration("one-phase", typical, doses, [1, 1], after_dose=[False, True])
    assert found == pytest.approx([5, 15])


def test_a_thousand_doses_levels_and_times_fit_in_little_memory():
    model = pk.models.phenobarbital
    levels = [Level(12 * i + 5, 1) for i in range(1000)]
    doses = pk.regimen(4, start=0, every=12, count=1000)
    design = Patient("1", doses, levels, {"WGT": 1.6, "APGR": 8})
    patient, eta = model.simulate(design, np.random.default_rng(1))
    tracemalloc.start()
    fit = model.fit(patient)
    fit.forecast(patient.times)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert (abs(fit.eta_mean - eta) < 4 * np.sqrt(fit.eta_cov.diagonal())).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Dose(0, -1), "amount is -1"),
        (lambda: Dose([0, 12], 1), "one number"),
        (lambda: Dose(0, 1, 13, 12), "cannot be repeated"),
        (lambda: Level(1, np.nan), "value is nan"),
        (lambda: Level(2, 20, below_limit=np.nan), "below_limit is nan"),
        (lambda: Level(2, 20, after_dose="no"), "after_dose is no"),
        (lambda: Level(np.timedelta64(5, "D"), 20), "time difference"),
        (lambda: Dose(0, 1, np.timedelta64(90, "m")), "time difference"),
        (lambda: Dose(np.datetime64("2026-01-01"), 1), "time difference"),
        (lambda: pk.regimen(4, start=np.timedelta64(1, "D"), every=12, count=2), "difference"),
        (lambda: Patient("1", [(0, 30)]), "pk.Dose"),
        (lambda: Patient("1", [], [], {"wt": 1, "WT": 2}), "letter case"),
        (lambda: pk.regimen(4, start=0, every=12, count=2.5), "whole number"),
        (lambda: pk.regimen(4, start=0, every=0, count=2), "every is 0"),
        (lambda: concentration("oral", {"ka": 1, "ke": 1, "V": 1}, [Dose(0, 1, 1)], 2), "infusion"),
    ],
)
def test_bad_records_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
