"""Records that a model is not for are refused, and real patients are not."""

from dataclasses import replace
from io import StringIO

import numpy as np
import pytest

import pkforecast as pk
from pkforecast import Dose, Level, Patient

VANCOMYCIN = pytest.mark.parametrize("model", pk.models.vancomycin.values(), ids=list("BGT"))
GOTI, THOMSON = pk.models.vancomycin["Goti"], pk.models.vancomycin["Thomson"]


def course(amount=1000, every=12, count=8, duration=1):
    return pk.regimen(amount, start=0, every=every, count=count, duration=duration)


def adult(doses=None, levels=(), **covariates):
    return Patient("W", doses or course(), levels, {"WGT": 80, "CRCL": 90, "DIAL": 0} | covariates)


@VANCOMYCIN
@pytest.mark.parametrize(
    ("patient", "bound"),
    [
        (adult(WGT=3.2), "'WGT' is 3.2 for patient W, but the model covers 25 to 400"),
        (adult(CRCL={0: 90, 500: 0.9}), "'CRCL' is 0.9"),
        (adult(course(duration=60)), "'infusion hours' is 60"),
        (adult(course(duration=0)), "'infusion hours' is 0 .* in DUR"),
        (adult(course(every=0.5, duration=0.0417)), "'infusion hours' is 0.0417"),
        (adult(course(every=0.5, count=3)), "'doses in 6 h' is 3"),
        (adult([Dose(0, 1000, 1, steady_interval=1)]), "'amount in 24 h' is 24000"),
        (adult(course(amount=1.5)), "'amount in 24 h' is 3 "),
        (adult(course(amount=20)), "'amount in 24 h' is 40"),
        (adult(course(amount=1e6)), "'amount in 24 h' is 2e"),
    ],
)
def test_a_record_outside_the_model_is_refused_with_the_bound(model, patient, bound):
    with pytest.raises(ValueError, match=bound + ".*covers=model.covers"):
        model.fit(patient)


@VANCOMYCIN
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "patient",
    [
        adult([Dose(0, 2500, 2), Dose(2, 3000, 24), Dose(26, 3000, 24)]),
        adult([Dose(0, 4000, 4), *course(2500, every=8, duration=2.5)[1:]], WGT=250, CRCL=250),
        adult([Dose(0, 1000, 2), Dose(0, 1000, 2), Dose(2, 1000, 1), Dose(9, 0, reset=True)]),
        adult(course(250, every=168, duration=0.5), WGT=32, CRCL=4, DIAL="yes"),
    ],
    ids=["continuous", "large", "bags", "frail"],
)
def test_unusual_but_real_courses_are_covered(model, patient):
    assert model.fit(patient).log_evidence == pytest.approx(0, abs=1e-3)


def test_doses_headed_as_another_unit_are_refused():
    with pytest.raises(ValueError, match="are in mg/kg, but the model covers doses in mg"):
        THOMSON.fit(replace(adult(), dose_unit="mg/kg"))


def infant_file(*rows, time="TIME", amount="AMT", weight=2):
    text = f"ID,{time},{amount},DV,WGT,APGR\n" + "".join(f"A,{row},{weight},8\n" for row in rows)
    return pk.read_patients(StringIO(text))["A"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("rows", "weight", "doubt"),
    [
        (["0,20,", "12,2.5,", "24,,21"], 2, "in mg/kg"),
        (["0,20,", "12,2.5,", "24,,21"], 0.7, "in mg/kg"),
        (["0,20,", "24,2.5,"], 3, "in mg/kg"),
        (["0,40,", "2,,17"], 2, "in days"),
        (["0,40,", "1,5,", "2,5,", "9,,11"], 2, "in days"),
    ],
)
def test_a_file_with_no_units_is_asked_about_if_others_would_suit_it(rows, weight, doubt):
    with pytest.warns(UserWarning, match=f"{doubt}.*AMT \\(mg\\)"):
        pk.models.phenobarbital.fit(infant_file(*rows, weight=weight))
    pk.models.phenobarbital.fit(infant_file(*rows, weight=weight, time="TIME (h)", amount="AMT_MG"))


@pytest.mark.filterwarnings("error")
def test_a_record_whose_units_are_in_no_doubt_is_not_asked_about():
    plain, clock = infant_file("0,40,", "12,5,", "24,,21"), infant_file("8:00,40,", "10:00,,20")
    pk.models.phenobarbital.fit_all([plain, clock, *pk.datasets.phenobarbital().values()])
    pk.backtest(pk.models.phenobarbital, [plain])
    THOMSON.fit(replace(adult(), unitless=("AMT", "TIME")))
    THOMSON.fit(replace(adult([Dose(0, 1000, 1, 12)], [Level(2, 30)]), unitless=("TIME",)))


@pytest.mark.filterwarnings("error")
def test_no_real_infant_s_doses_pass_if_they_are_written_per_kg():
    for infant in pk.datasets.phenobarbital().values():
        if (weight := infant.covariates["WGT"]) != 1:  # at 1 kg they are the same numbers
            doses = [replace(dose, amount=dose.amount / weight) for dose in infant.doses]
            with pytest.raises(UserWarning, match="mg/kg"):
                pk.models.phenobarbital.fit(replace(infant, doses=doses, unitless=["AMT"]))


@pytest.mark.filterwarnings("error")
def test_the_course_s_own_file_needs_no_units_but_a_copy_is_asked_about(tmp_path):
    ours = pk.datasets.path("phenobarbital")
    pk.models.phenobarbital.fit(pk.read_patients(ours)["1"])
    (copy := tmp_path / "ward.csv").write_bytes(ours.read_bytes())
    with pytest.warns(UserWarning, match="Patient 1: .*mg/kg"):
        pk.models.phenobarbital.fit(pk.read_patients(copy)["1"])


def test_the_remedy_in_the_message_works():
    lifted = replace(THOMSON, covers=THOMSON.covers | {"WGT": (20, 400)})
    assert lifted.fit(adult(WGT=22)).parameters["V1"] == pytest.approx(0.675 * 22, rel=1e-4)


def test_dialysis_marks_a_patient_and_not_a_treatment():
    with pytest.raises(ValueError, match="DIAL changes for patient W"):
        GOTI.fit(adult(DIAL={0: 0, 20: 1, 24: 0}))
    with pytest.raises(ValueError, match="DIAL changes"):
        GOTI.fit(adult()).forecast(30, covariates={"DIAL": {20: "yes"}})
    with pytest.raises(ValueError, match=r"'DIAL' is 2.*only \[0, 1\]"):
        GOTI.fit(adult(DIAL=2))
    assert GOTI.typical_values(adult(DIAL={0: "yes", 20: 1}))["V1"] == pytest.approx(58.4 * 4 / 7)


@pytest.mark.parametrize(
    "covers", [{"WGT": (250, 30)}, {"WGT": 30}, {"SEX": ("F", "M")}, {"SEX": []}, {"a day": (0, 1)}]
)
def test_covers_that_make_no_sense_are_refused(covers):
    with pytest.raises(ValueError, match="covers"):
        replace(THOMSON, covers=covers)


@pytest.mark.parametrize("level", [0.2, 400])
def test_an_infant_who_takes_nothing_or_far_too_much_is_fitted_with_a_warning(level):
    doses = [Dose(0, 30), *pk.regimen(4, start=12, every=12, count=8)]
    infant = Patient("A7", doses, [Level(100, level)], {"WGT": 1.6, "APGR": 8})
    with pytest.warns(UserWarning, match="taken as recorded"):
        assert np.isfinite(pk.models.phenobarbital.fit(infant).log_evidence)


@VANCOMYCIN
@pytest.mark.parametrize(
    "level", [Level(-8748.5, 9), Level(-12.5, 5), Level(8771.5, 9), Level(0, 20)]
)
def test_a_level_that_no_dose_can_explain_is_refused(model, level):
    with pytest.raises(ValueError, match="no dose can explain"):
        model.fit(adult(levels=[Level(11.5, 9), level]))


def test_each_of_two_doses_at_once_keeps_its_own_lag_and_share():
    def typical(LAGT, BIOAV, KA=1):
        return {"CL": 2, "V": 30, "ka": KA, "lag": LAGT, "F": BIOAV}

    model = pk.PopulationModel("oral", typical, {"CL": 0.3}, THOMSON.error)
    doses = [Dose(0, 300, covariates=(("LAGT", 3), ("BIOAV", 1))), Dose(0, 100)]
    patient = Patient("W", doses, [], {"LAGT": 2, "BIOAV": 0.5, "KA": 1})
    assert model.fit(patient).auc(0, 2000, method="map").mean() == pytest.approx(175)
    early = 50 / 30 / (1 - 1 / 15) * (np.exp(-1 / 15) - np.exp(-1))
    assert model.concentration(patient, [2, 3]) == pytest.approx([0, early])
    with pytest.raises(ValueError, match="differ in ka"):
        model.fit(replace(patient, doses=[Dose(0, 300, covariates=(("KA", 3),)), doses[1]]))


def test_until_forgets_a_covariate_that_was_first_recorded_later():
    known = adult(SCR={96: 2.0}, CRCL={0: 90, 96: 40}).until(24).covariates
    assert known == {"WGT": 80, "CRCL": {0: 90}, "DIAL": 0}


@pytest.mark.parametrize("hour", [0, -5, -12])
def test_until_keeps_the_doses_that_an_opening_steady_state_stands_for(hour):
    whole = adult([Dose(0, 1000, 1, steady_interval=12)], [Level(hour, 12)])
    plan = pk.regimen(750, start=hour, every=12, count=2, duration=1)
    known, expected = (THOMSON.fit(p).auc(0, 24, regimen=plan) for p in (whole.until(hour), whole))
    assert known.mean() == pytest.approx(expected.mean())
    assert whole.until(hour).dose_times < hour


def test_after_a_steady_state_a_forecast_must_say_whether_dosing_goes_on():
    fit = THOMSON.fit(adult([Dose(0, 1000, 1, steady_interval=12)], [Level(11, 12)]))
    for ask in fit.forecast, fit.trajectories, lambda end: fit.auc(0, end):
        ask(14)
        with pytest.raises(ValueError, match="ends at steady state") as refusal:
            ask(24)
    going_on, stopped = (
        fit.auc(0, 24, regimen=eval(choice.removesuffix(", or stops, with ").rstrip("."))).mean()
        for choice in str(refusal.value).split("regimen=")[1:]
    )
    assert going_on == pytest.approx(2 * fit.auc(0, 12).mean()) and stopped < 0.9 * going_on


@pytest.mark.parametrize("slip", [{"covers": {"WT": (30, 250)}}, {"constant": ["WT"]}])
def test_a_misspelt_name_in_covers_or_constant_is_refused(slip):
    error = pk.ResidualError(additive=1)
    model = pk.PopulationModel("iv", lambda WGT: {"CL": 4, "V": WGT}, {"CL": 0.3}, error, **slip)
    with pytest.raises(ValueError, match="name WT, which no formula uses"):
        model.fit(pk.Patient("1", [pk.Dose(0, 400)], [], {"WGT": 3}))
