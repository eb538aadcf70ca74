"""NONMEM's finer meanings, the summaries, and the course's own data."""

import subprocess
import sys
from dataclasses import replace

import pytest
from IPython.core.formatters import DisplayFormatter

import pkforecast as pk
from pkforecast import Dose, Level, Patient


def test_steady_state_cancels_pending_doses_and_may_have_its_own(read):
    patient = read("ID,TIME,AMT,DV,ADDL,II,SS\n1,0,5,,9,12,0\n1,20,8,,1,24,1\n")["1"]
    assert patient.doses == (Dose(0, 5), Dose(12, 5), Dose(20, 8, 0, 24), Dose(44, 8))
    assert "cut short" in patient.skipped[0]


def test_a_trough_may_precede_a_steady_state_dose_if_dosing_went_on_until_then(read):
    rows = "1,0,5,,19,12,1\n1,240,,9,,,\n1,240,8,,0,12,1\n"
    assert len(read("ID,TIME,AMT,DV,ADDL,II,SS\n" + rows)["1"].doses) == 21


def test_a_reset_cancels_pending_doses(read):
    rows = "1,0,5,,9,12,1\n1,20,,3,,,0\n1,20,,,,,3\n1,20,,0,,,0\n1,30,8,,1,12,4\n"
    patient = read("ID,TIME,AMT,DV,ADDL,II,EVID\n" + rows)["1"]
    later = Dose(20, 0, reset=True), Dose(30, 8, reset=True), Dose(42, 8)
    assert patient.doses == (Dose(0, 5), Dose(12, 5), *later)
    assert patient.levels == (Level(20, 3), Level(20, 0, after_dose=True))


@pytest.mark.parametrize(("name", "marks"), [("EVID", "104040"), ("OCC", "112233")])
def test_time_that_starts_again_moves_on_by_whole_days(read, name, marks):
    rows = ["0,5,,70", "30,,3,70", "0,5,,65", "8,,4,65", "0,9,,65", "2,,6,65"]
    text = "".join(f"1,{row},{mark}\n" for row, mark in zip(rows, marks, strict=True))
    patient = read(f"ID,TIME,AMT,DV,WGT,{name}\n{text}")["1"]
    assert patient.doses == (Dose(0, 5), Dose(48, 5, reset=True), Dose(72, 9, reset=True))
    assert patient.levels == (Level(30, 3), Level(56, 4), Level(74, 6))
    assert patient.covariates["WGT"] == {0: 70, 48: 65}
    assert "48 h added: 1 row (line 4)" in patient.skipped[0]


def test_a_new_occasion_is_washed_out_before_its_first_sample(read):
    rows = "1,0,5,,1\n1,8,,3,1\n1,0,,<1,2\n1,0,5,,2\n1,8,,4,2\n"
    patient = read("ID,TIME,AMT,DV,OCC\n" + rows)["1"]
    assert patient.doses == (Dose(0, 5), Dose(16, 0, reset=True), Dose(24, 5))
    assert patient.levels[1] == Level(24, 1, below_limit=True)


@pytest.mark.parametrize("order", [(3, 2, 1, 0), (0, 2, 1, 3)])
def test_rows_out_of_order_are_not_taken_for_a_new_start(read, order):
    header = "ID,TIME,AMT,DV,EVID,OCC\n"
    rows = ["1,0,5,,1,1\n", "1,8,,3,0,1\n", "1,48,5,,4,2\n", "1,50,,4,0,2\n"]
    assert read(header + "".join(rows[i] for i in order)) == read(header + "".join(rows))


def test_only_a_rate_is_a_fixed_rate(read):
    patient = read("ID,TIME,AMT,DV,RATE,DUR,ADDL,II\n1,0,6,,3,,1,8\n1,20,6,,,2,,\n")["1"]
    assert [dose.fixed_rate for dose in patient.doses] == [True, True, False]


def test_a_level_a_little_below_zero_is_kept_and_noted(read):
    patient = read("ID,TIME,AMT,DV\n1,0,5,\n1,2,,8.4\n1,24,,-0.7\n")["1"]
    assert patient.values.tolist() == [8.4, -0.7]
    assert "below zero: 1 row (line 4)" in patient.skipped[0]


def test_keeping_one_drug_leaves_out_the_doses_of_the_other(read):
    rows = "1,0,5,,Vanc\n1,1,80,,Gent\n1,2,,9,Vanc\n1,3,,4,Gent\n"
    patient = read("ID,TIME,AMT,DV,DRUG\n" + rows, keep={"DRUG": "vanc"})["1"]
    assert (patient.doses, patient.levels) == ((Dose(0, 5),), (Level(2, 9),))


@pytest.mark.parametrize("row", [",h,mg,mg/L,kg", "-,(h),[mg],-,-", "NA,NA,NA,NA,NA"])
def test_a_row_of_units_or_of_missing_values_changes_nothing(read, row):
    header, rows = "ID,TIME,AMT,DV,WGT\n", "1,0,5,,70\n1,2,,3,70\n"
    patient = read(f"{header}{row}\n{rows}")["1"]
    assert replace(patient, dose_unit=None) == read(header + rows)["1"]


def test_an_accent_stored_in_two_ways_is_one_patient(read):
    assert list(read("ID,TIME,AMT,DV\nZo\u00eb,0,5,\nZoe\u0308,2,,3\n")) == ["Zo\u00eb"]


def test_rounding_cannot_move_a_trough_past_its_dose(read):
    patient = read("ID,TIME,AMT,DV,ADDL,II\n1,0,5,,3,0.7\n1,2.1,,3,,\n")["1"]
    assert patient.levels[0].time == patient.doses[-1].time
    assert not patient.levels[0].after_dose


def test_a_zero_on_a_row_of_its_own_is_a_level(read):
    assert read("ID,TIME,AMT,DV\n1,0,0,0\n1,1,5,0\n")["1"].levels == (Level(0, 0),)


def test_a_covariate_in_other_units_keeps_them(read):
    assert read("ID,TIME,AMT,DV,WGT (g)\n1,0,5,,1600\n")["1"].covariates == {"WGT (G)": 1600}


def test_all_that_is_skipped_is_shown(read):
    text = "ID,TIME,AMT,DV,MDV,NURSE\n1,0,5,,1,a\n1,1,,,0,b\n1,2,,,,c\n1,3,,9,1,d\n#1,4,,8,0,e\n"
    patients = read(text, ignore=["nurse"])
    assert patients["1"].skipped == (
        "Skipped, with no dose and no level: 2 rows (lines 3, 4).",
        "Skipped, as the level is marked missing (MDV=1): 1 row (line 5).",
        "Columns left out: NURSE.",
        "Skipped, as comments in the file: 1 row (line 6).",
    )
    for note in patients["1"].skipped:
        assert note in repr(patients["1"])
    assert "what was skipped: '1'" in repr(patients)


def test_summary():
    doses = [Dose(0, 30, 2), *pk.regimen(4, start=12, every=12, count=400)]
    patient = Patient("A7", doses, [Level(2, 18, True), Level(48, 24.1)], {"WGT": 1.6})
    assert repr(patient).splitlines() == [
        "Patient A7",
        "Covariates: WGT 1.6",
        "401 doses",
        "  amount 30 infused over 2 h at 0 h",
        "  amount 4 every 12 h from 12 to 4800 h (400 doses)",
        "2 levels",
        "  below 18 mg/L at 2 h",
        "  24.1 mg/L at 48 h, just before the dose",
    ]


def test_summary_of_changes_and_resets():
    doses = [Dose(0, 30), Dose(40, 0, reset=True), Dose(48, 5, reset=True)]
    patient = Patient("A7", doses, [], {"F": 0.5, "CRCL": {0: 90, 40: 62.5}}, unclear={"F": "?"})
    assert repr(patient).splitlines()[1:-1] == [
        "Covariates: F 0.5",
        "  CRCL 90 from 0 h, 62.5 from 40 h",
        "A fit will ask about these, unless its model uses them: F",
        "2 doses",
        "  amount 30 at 0 h",
        "  body emptied at 40 h",
        "  body emptied, then amount 5 at 48 h",
    ]


def test_a_long_record_has_a_short_summary():
    patient = Patient("1", [Dose(t, t) for t in range(99)], [Level(t, 1) for t in range(99)])
    assert len(repr(patient).splitlines()) < 30


def test_text_from_a_file_stays_text():
    shown, _ = DisplayFormatter().format(Patient("<i>", [], [], {"<I>": "<i>"}, ["<i>"]))
    assert list(shown) == ["text/plain"]
    assert shown["text/plain"].lower().count("<i>") == 4


def test_a_number_as_id_is_explained():
    with pytest.raises(KeyError, match="IDs are strings"):
        pk.datasets.theophylline()[1]


# The totals below were taken from the R packages' own tables.
def test_phenobarbital():
    infants = pk.datasets.phenobarbital().values()
    assert sum(infant.amounts.sum() for infant in infants) == pytest.approx(3929.2)
    assert sum(infant.values.sum() for infant in infants) == pytest.approx(3964.3)
    assert sum(p.times.sum() + p.dose_times.sum() for p in infants) == pytest.approx(47389.1)


def test_theophylline():
    subjects = pk.datasets.theophylline()
    assert sum(subject.amounts.sum() for subject in subjects.values()) == pytest.approx(55.51)
    assert sum(subject.values.sum() for subject in subjects.values()) == pytest.approx(654.78)
    assert [who for who, subject in subjects.items() if subject.values[0]] == ["1", "7", "10"]


def test_indomethacin():
    data = pk.datasets.indomethacin()
    assert data.levels.sum() == pytest.approx(39.06)
    assert (data.subjects[1], data.times[2], data.levels[1, 2]) == (2, 0.75, 0.71)


def test_the_course_s_data_need_no_spreadsheet_library():
    code = "import sys, pkforecast as pk; pk.datasets.theophylline();"
    code += "print({'openpyxl', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
