"""Two compartments, F, lags, resets and changing covariates, against an ODE solver."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

import pkforecast as pk
from pkforecast import Dose, Patient
from pkforecast.individual.structures import Oral

ERROR = pk.ResidualError(additive=1)
ONE, TWO = {"CL": 1.1, "V": 20}, {"CL": 4, "V1": 20, "Q": 6, "V2": 45}


def model_of(typical, formula=None):
    structure = "oral" if "ka" in typical else "iv"
    return pk.PopulationModel(structure, formula or typical, {"CL": 0.3}, ERROR)


def integrate(parameters_at, changes, doses, times):
    """The concentration before any dose at each time, and the AUC up to it."""
    arrivals = [(d, d.time + parameters_at(d.time).get("lag", 0)) for d in doses]
    stops = {*times, *changes, *(d.time for d in doses)}
    stops = sorted(stops | {t + part for d, t in arrivals for part in (0, d.duration)})
    state, found = np.zeros(4), {stops[0]: (0, 0)}  # gut, central, peripheral, AUC
    for a, b in pairwise(stops):
        p, rate = parameters_at(a), 0
        emptied = max([d.time for d in doses if d.reset and d.time <= a], default=-np.inf)
        state[:3] *= emptied != a
        for dose, start in arrivals:
            amount = dose.amount * parameters_at(dose.time).get("F", 1) * (dose.time >= emptied)
            if start <= a < start + dose.duration:
                rate += amount / dose.duration
            elif start == a and not dose.duration:
                state[0 if "ka" in p else 1] += amount

        def slopes(_, x, p=p, rate=rate):
            c, absorbed = x[1] / p.get("V1", p.get("V")), p.get("ka", 0) * x[0]
            out = p["Q"] * (c - x[2] / p["V2"]) if "Q" in p else 0
            return [-absorbed, rate + absorbed - p["CL"] * c - out, out, c]

        state = solve_ivp(slopes, (a, b), state, "DOP853", rtol=1e-10, atol=1e-12).y[:, -1]
        p = parameters_at(b)
        found[b] = state[1] / p.get("V1", p.get("V")), state[3]
    return np.array([found[t] for t in times]).T


hours = st.integers(0, 40).map(float)


@settings(max_examples=60, deadline=None)
@given(
    st.sampled_from([ONE, TWO, ONE | {"ka": 0.7}, TWO | {"ka": 0.7}]),
    st.dictionaries(hours, st.tuples(st.sampled_from([0, 1.5, 9]), st.booleans()), max_size=4),
    st.dictionaries(hours, st.floats(0.3, 3), min_size=1, max_size=3),
    st.sampled_from([0, 0.25, 5.25]),
    st.lists(hours, min_size=2, max_size=4),
)
def test_every_structure_follows_its_differential_equations(typical, plan, sizes, lag, times):
    oral = "ka" in typical
    doses = [
        Dose(t, 100, 0 if oral else length, reset=reset) for t, (length, reset) in plan.items()
    ]

    def formula(SIZE):
        scaled = {name: value * SIZE ** (i - 1) for i, (name, value) in enumerate(typical.items())}
        return scaled | {"F": 0.5 * SIZE, "lag": lag}

    def parameters_at(t):
        return formula(sizes[max([hour for hour in sizes if hour <= t], default=min(sizes))])

    model, patient = model_of(typical, formula), Patient("1", doses, [], {"SIZE": sizes})
    concentrations, areas = integrate(parameters_at, sizes, doses, times := sorted(times))
    assert model.concentration(patient, times) == pytest.approx(concentrations, abs=1e-6)
    assert model.auc(patient, times[0], times) == pytest.approx(areas - areas[0], abs=1e-6)


@pytest.mark.parametrize(("ka", "duration"), [(None, 0), (None, 2), (None, 11), (0.7, 0)])
@pytest.mark.parametrize("lag", [0, 3.25])
def test_a_steady_state_with_a_lag_is_the_limit_of_many_doses(ka, duration, lag):
    typical = TWO | {"CL": 12, "F": 0.6, "lag": lag} | ({"ka": ka} if ka else {})
    times = [-13, 0, 1, 3, 4, 12, 15, 30]
    history = pk.regimen(50, start=-240, every=12, count=21, duration=duration)
    concentrations, areas = integrate(lambda _: typical, [], history, times)
    patient = Patient("1", [Dose(0, 50, duration, steady_interval=12)])
    assert model_of(typical).concentration(patient, times) == pytest.approx(concentrations, 1e-6)
    assert model_of(typical).auc(patient, -13, times) == pytest.approx(areas - areas[0], 1e-6)
    assert model_of(typical).auc(patient, -12, 0) == pytest.approx(0.6 * 50 / 12)


# NONMEM 7.4.3's predictions, from scenarios 14, 15, 16 and 22 of nlmixr2data's nmtest.
@pytest.mark.parametrize(
    ("extra", "first", "every", "expected"),
    [
        ({}, Dose(0, 100, 10, 10, fixed_rate=True), 10, {0: 9.0909, 13: 9.0909}),
        ({"lag": 4, "F": 0.412}, Dose(0, 100, 0, 24), 24, {0: 0.93566, 4: 2.8109, 28: 2.8109}),
        ({"lag": 5, "F": 0.412}, Dose(0, 100), 24, {4: 0, 5: 2.06, 28: 0.58141}),
        ({"ka": 1.5}, Dose(0, 100, 0, 12, reset=True), 12, {0: 5.5524, 1: 9.0097, 28: 8.6083}),
    ],
)
def test_dosing_scenarios_match_nonmem(extra, first, every, expected):
    later = pk.regimen(100, start=every, every=every, count=2, duration=first.duration)
    found = model_of(ONE | extra).concentration(Patient("1", [first, *later]), list(expected))
    assert found == pytest.approx(list(expected.values()), rel=1e-4)


def test_bioavailability_lengthens_an_infusion_that_is_given_by_its_rate():
    by_rate = Patient("1", [Dose(0, 100, 10, fixed_rate=True)])
    expected, _ = integrate(lambda _: ONE, [], [Dose(0, 50, 5)], [3, 8])
    assert model_of(ONE | {"F": 0.5}).concentration(by_rate, [3, 8]) == pytest.approx(expected)
    with pytest.raises(ValueError, match="by duration"):
        pk.PopulationModel("iv", ONE | {"F": 0.5}, {"F": 0.2}, ERROR).concentration(by_rate, 3)


def test_a_random_effect_on_bioavailability_scales_the_curve():
    typical, doses = TWO | {"ka": 0.7, "F": 0.4}, [Dose(0, 100), Dose(6, 100)]
    model = pk.PopulationModel("oral", typical, {"F": 0.3}, ERROR)
    expected, areas = integrate(lambda _: typical | {"F": 0.8}, [], doses, [3, 9])
    assert model.concentration(Patient("1", doses), [3, 9], [np.log(2)]) == pytest.approx(expected)
    assert model.auc(Patient("1", doses), 0, [3, 9], [np.log(2)]) == pytest.approx(areas)


RATES = {"k10": 0.2, "V1": 20, "k12": 0.3, "k21": 6 / 45}


@pytest.mark.parametrize("rates", [RATES, {"CL": 4, "V1": 20, "k12": 0.3, "k21": 6 / 45}])
def test_rate_constants_stay_put_when_the_central_volume_varies(rates):
    model, doses = pk.PopulationModel("iv", rates, {"V1": 0.3}, ERROR), [Dose(0, 100, 2)]
    doubled = {"CL": 8 if "k10" in rates else 4, "V1": 40, "Q": 12, "V2": 90}
    expected, _ = integrate(lambda _: doubled, [], doses, [1, 9])
    assert model.concentration(Patient("1", doses), [1, 9], [np.log(2)]) == pytest.approx(expected)


def test_a_new_structure_must_say_how_its_amounts_carry_over():
    class Forgetful(Oral):
        def phases(self, p):
            return [p["ka"]], [p["ka"]]

    with pytest.raises(TypeError, match="take_over"):
        Forgetful({"ka": np.ones(1)})


@pytest.mark.parametrize("structure", [ONE, TWO, TWO | {"ka": 0.7, "lag": 3}])
def test_amounts_carry_over_between_occasions(structure):
    typical, volume = structure | {"F": 0.8}, "V" if "V" in structure else "V1"
    occasions = pk.Occasions({"CL": 0.3, volume: 0.3, "F": 0.3}, every=10)
    model = replace(model_of(typical), occasions=occasions)
    kappa = np.random.default_rng(1).normal(0, 0.3, (4, 3))
    doses = [Dose(t, 100, 0 if "ka" in typical else 4) for t in (12, 18, 30, 39)]

    def parameters_at(t):
        factors = zip(occasions.variability, np.exp(kappa[int(t // 10) - 1]), strict=True)
        return typical | {name: typical[name] * factor for name, factor in factors}

    times, patient, eta = [15, 20, 25, 41, 49], Patient("1", doses), np.append(0, kappa)
    expected, areas = integrate(parameters_at, [20, 30, 40], doses, times)
    assert model.concentration(patient, times, eta) == pytest.approx(expected, rel=1e-7, abs=1e-9)
    assert model.auc(patient, 0, times, eta) == pytest.approx(areas, rel=1e-7, abs=1e-9)
