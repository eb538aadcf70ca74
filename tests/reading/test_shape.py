"""A column that the model does not use is judged by its shape, and never by its name."""

import ast
import re
import string

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import pkforecast as pk
from pkforecast.reading import columns

MODEL = pk.PopulationModel("iv", {"CL": 2, "V": 30}, {"CL": 0.3}, pk.ResidualError(additive=1))
HEADER = "ID,TIME,AMT,DV"
ROWS = ["1,0,300,", "1,2,,9", "1,12,200,", "1,20,,7", "1,24,200,", "1,30,,9"]
DOSES = (0, 2, 4)
CONVENTIONAL = {*columns.NUMERIC, *columns.DATES, *columns.KINDS, "C"}

ONCE_GUESSED = "UNIT HCT RATER DURDIAB LAGT F1 TAU HELD GIVEN FLAG TYPE NOTE ROW X PRED TAD STATUS"
names = (
    st.sampled_from(ONCE_GUESSED.split()) | st.text(string.ascii_uppercase + "_1", min_size=1)
).filter(
    lambda name: (
        name not in CONVENTIONAL
        and not any(re.fullmatch(alias, columns.squash(name)) for _, alias in columns.ALIASES)
        and name not in columns.REQUIRED
    )
)
words = (
    st.sampled_from(["Held", "not given", "H", "x", "no", "N", "0", "1", "oublié"])
    | st.text(string.ascii_letters, min_size=1)
).filter(lambda word: word.upper() not in columns.MISSING)


def table(*extras):
    """The good file, with a (name, cells) pair for each further column."""
    lines = zip([HEADER, *ROWS], *([name, *cells] for name, cells in extras), strict=True)
    return "\n".join(",".join(line) for line in lines)


def column(name, cells):
    return name, [cell.strip(".") for cell in cells.split()]


def question(patient):
    with pytest.raises(ValueError, match="cannot be fitted yet") as refusal:
        MODEL.fit(patient)
    return str(refusal.value)


def offers(message, option):
    """The values of the calls that a message gives to paste."""
    return [ast.literal_eval(v) for v in re.findall(option + r"=(\{.*?\}|\[.*?\])", message)]


@pytest.fixture(scope="module")
def plain(read):
    return MODEL.fit(read(table())["1"])


numbers = st.integers(2, 500).map(str)
harmless = st.one_of(
    (numbers | st.sampled_from(["ICU", "ab", "yes", "0", "1"])).map(lambda cell: [cell] * 6),
    st.lists(numbers, min_size=6, max_size=6),
    numbers.map(lambda cell: [cell, "", "", "", "", ""]),
    st.just([""] * 6),
)


@given(st.dictionaries(names, harmless, min_size=1, max_size=4))
def test_harmless_columns_of_any_name_change_nothing(read, plain, extras):
    assert MODEL.fit(read(table(*extras.items()))["1"]).eta_map == plain.eta_map


@given(
    name=names | st.just(""),
    word=words,
    usual=st.sampled_from(["", "Given", "yes", "0", "1"]),
    held=st.sampled_from(DOSES),
    on_levels=st.sampled_from(["", "Final", "0", None]),
)
def test_a_held_dose_never_counts_whatever_its_name_and_word(
    read, name, word, usual, held, on_levels
):
    same = {"yes": "1", "y": "1", "true": "1", "no": "0", "n": "0", "false": "0"}
    assume(same.get(word.lower(), word.lower()) != same.get(usual, usual.lower()))
    assume(not re.fullmatch(r"\d+", word + usual) or not columns.BOOKKEEPING.fullmatch(name))
    cells = [usual if row in DOSES or on_levels is None else on_levels for row in range(6)]
    cells[held] = word
    text = table((name, cells))
    message = question(read(text)["1"])
    keep = {name or "COLUMN 5": usual}
    assert keep in offers(message, "keep")
    patient = read(text, keep=keep)["1"]
    assert patient.dose_times.tolist() == [6 * row for row in DOSES if row != held]
    assert len(patient.levels) == 3 or on_levels.lower() == word.lower()


@pytest.mark.parametrize(
    ("name", "cells", "finding"),
    [
        ("NOTE", ". . . haemolysed . .", "differs among one patient's levels"),
        ("FREE", "0 0 0 1 0 0", "differs among one patient's levels"),
        ("EXCLUDE", "0 0 1 0 0 0", "differs among one patient's doses"),
        ("DAUER", "1 . 1 . 1 .", "every dose and on no level"),
        ("DAUER", "2 0 1 0 0 0", "every dose and on no level.*DUR"),
        ("GIVEN", "0 . 0 . 0 .", "every dose and on no level"),
        ("UREA", ". 5 . 7 . 9", "every level and on no dose"),
        ("U", "mg umol/L mg umol/L mg umol/L", "holds a unit"),
        ("U", "mg/kg " * 6, "holds a unit"),
        ("DOSE", "4 . . . . .", r"could be the dose.*ignore=\['AMT'\]"),
        ("CONC", "0 2.2 0 0 0 0", r"could be the level.*ignore=\['DV'\]"),
    ],
)
def test_a_column_that_tells_rows_apart_is_asked_about(read, plain, name, cells, finding):
    text = table(column(name, cells))
    message = question(read(text)["1"])
    assert re.search(f"- {name} .*{finding}", message)
    assert MODEL.fit(read(text, ignore=offers(message, "ignore")[-1])["1"]).eta_map == plain.eta_map


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("UNITS", "mg mg/L mg µg/mL mg mg/L"),
        ("DOSE", "300 300 200 200 200 200"),
        ("EVENT", "dose level dose level dose level"),
        ("TAD", "0 2 0 8 0 6"),
        ("SEX", "F f F F F F"),
        ("DIAL", "0 no 0 FALSE 0 0"),
    ],
)
def test_other_columns_are_not(read, name, cells):
    assert not read(table(column(name, cells)))["1"].unclear


def test_one_message_lists_every_column_that_the_model_leaves_out(read):
    extras = [column("STATUS", "Given . Held . Given ."), column("FREE", ". 0 . 1 . 0")]
    text = table(*extras, column("BIOAV", "1 . 0.5 . 1 ."))
    model = pk.PopulationModel(
        "iv", lambda BIOAV: {"CL": 2, "V": 30, "F": BIOAV}, {"CL": 0.3}, MODEL.error
    )
    with pytest.raises(
        ValueError, match=r"(?s)STATUS \('Given', 'Held'\).*FREE \('0', '1'\)"
    ) as why:
        model.fit(read(text)["1"])
    assert offers(str(why.value), "ignore") == [["STATUS", "FREE"]]
    fit = model.fit(read(text, keep={"status": "given", "free": False})["1"])
    assert (fit.patient.dose_times.tolist(), fit.patient.times.tolist()) == ([0, 24], [2, 30])
    assert "a dose whose STATUS is Held: 1 row (line 4)" in repr(fit.patient)


def test_a_held_dose_is_only_noted_once_keep_has_skipped_it(read):
    extras = column("STATUS", "Given . Held . Given ."), column("WGT", "70 . 68 . . .")
    patient = read(table(*extras), keep={"STATUS": "Given"})["1"]
    assert patient.covariates == {"STATUS": "Given", "WGT": {0: 70, 12: 68}}
    assert [line for line in repr(patient).splitlines() if "Held" in line] == [
        "  Skipped, as a dose whose STATUS is Held: 1 row (line 4)."
    ]


def test_every_patient_of_the_table_is_asked_alike(read):
    rows = "\n1,0,400,,0\n1,2,,22,0\n1,2,,11,1\n2,0,200,,0\n2,2,,5,1"
    for patient in read(f"{HEADER},FREE{rows}").values():
        assert "FREE" in question(patient)


def test_a_patient_s_only_dose_may_be_the_held_one(read):
    rows = "\n1,0,400,,held\n1,2,,0.1,\n2,0,200,,\n2,2,,5,late"
    assert "NOTE" in question(read(f"{HEADER},NOTE{rows}")["1"])


@pytest.mark.parametrize("order", [(0, 2, 4, 1, 3, 5), (1, 3, 5, 0, 2, 4)])
def test_doses_and_levels_may_be_listed_apart_and_labelled(read, order):
    rows = (f"{ROWS[row]},{'dose' if row in DOSES else 'level'}" for row in order)
    patient, expected = read("\n".join([f"{HEADER},EVENT", *rows]))["1"], read(table())["1"]
    assert (patient.doses, patient.levels, patient.unclear) == (expected.doses, expected.levels, {})


def test_a_dose_entered_twice_is_not_excused_by_a_new_covariate(read):
    text = "ID,TIME,AMT,DUR,DV,WGT,CRCL\n1,0,1000,1,,80,90\n1,0,1000,1,,80,70\n1,11,,,9,,"
    with pytest.raises(ValueError, match="0 h"):
        pk.models.vancomycin["Thomson"].fit(read(text)["1"])


@pytest.mark.parametrize("amount", ["", "0", "200"])
@pytest.mark.parametrize("options", [{}, {"keep": {"STATUS": "Given"}}])
def test_a_row_of_its_own_cannot_hold_one_of_a_series_of_doses(read, amount, options):
    rows = f"\n1,0,200,,3,12,Given\n1,24,{amount},,,,Held\n1,30,,9,,,Given"
    with pytest.raises(ValueError, match=r"cannot cancel|repeats the dose"):
        MODEL.fit(read(f"{HEADER},ADDL,II,STATUS{rows}", **options)["1"])


def test_another_drug_or_a_new_weight_may_share_the_time_of_a_dose(read):
    rows = "\n1,0,200,,3,12,vanc,70\n1,24,80,,,,gent,\n1,30,,9,,,vanc,70\n1,36,,,,,,68"
    patient = read(f"{HEADER},ADDL,II,MED,WGT{rows}", keep={"MED": "vanc"})["1"]
    assert (len(patient.doses), patient.unclear) == (4, {})


def test_two_cycles_that_both_start_at_hour_zero_are_refused(read):
    patient = read(f"{HEADER},COURSE\n1,0,100,,1\n1,0,150,,2\n1,3,,5,2")["1"]
    assert "TIME may have started again" in question(patient)


def test_keeping_levels_leaves_the_doses_and_the_reverse(read):
    patient = read(table(column("FREE", "0 1 0 0 0 1")), keep={"FREE": 1})["1"]
    assert (len(patient.doses), patient.times.tolist()) == (3, [2, 30])
    patient = read(table(column("GIVEN", "1 0 0 0 1 0")), keep={"GIVEN": 1})["1"]
    assert (patient.dose_times.tolist(), len(patient.levels)) == ([0, 24], 3)


def test_keeping_one_drug_drops_the_other_s_levels_even_if_none_is_left(read):
    patient = read(table(column("MED", "vanc gent gent gent vanc gent")), keep={"MED": "vanc"})["1"]
    assert (patient.dose_times.tolist(), patient.levels) == ([0, 24], ())


def test_keeping_levels_does_not_settle_a_doubt_about_doses(read):
    text = table(column("STATUS", "Given Final Held Draft Given Final"))
    assert "doses" in question(read(text, keep={"STATUS": "Final"})["1"])
    patient = read(text, keep={"STATUS": ["Given", "Final"]})["1"]
    assert (len(patient.doses), len(patient.levels), patient.unclear) == (2, 2, {})


def test_keeping_every_value_leaves_the_column_for_another_model(read):
    patient = read(table(column("DIAL", "0 0 0 1 1 1")), keep={"DIAL": [0, 1]})["1"]
    assert (patient.covariates, patient.unclear) == ({"DIAL": {0: 0, 20: 1}}, {})


def test_keep_cannot_drop_doses_given_by_another_route(read):
    with pytest.raises(ValueError, match="two kinds of dose"):
        read(table(column("CMT", "1 2 2 2 2 2")), keep={"CMT": 2})


@pytest.mark.parametrize("keep", [{"STATUS": "Gvien"}, {"STATE": "Given"}])
def test_a_slip_in_keep_is_named(read, keep):
    with pytest.raises(ValueError, match="keep cannot choose"):
        read(table(column("STATUS", "Given . Held . Given .")), keep=keep)


def test_either_of_two_dose_columns_can_be_chosen(read):
    text = "ID,TIME,Dose (mg),Dose (mg/kg),DV\n1,0,30,20,\n1,2,,,20"
    with pytest.raises(ValueError, match="appears twice") as refusal:
        read(text)
    patients = [read(text, ignore=each)["1"] for each in offers(str(refusal.value), "ignore")]
    assert [(p.amounts[0], p.dose_unit) for p in patients] == [(30, "mg"), (20, "mg/kg")]
