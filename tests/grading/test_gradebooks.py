"""An upload holds only what is to change. An own list comes back whole, with a column filled."""

import io
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assignments.classroom import read_csv, write_csv
from pkcourse.grading.workbook import with_entries

MOODLE = """\
"First name","Last name","ID number","Email address","Assignment: hw1 (Real)","Quiz: hw10 (Real)"
Zoë,"O'Neill",007,zoe@example.org,{},8.00
Bo,Ek,,bo@example.org,{},-
Cy,"Ray, Jr",009,cy@example.org,-,-
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (123),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Lee, Ann",11,007,alee,A,{},
"Ek, Bo",12,008,bek,A,{},
"Ng, Di",13,009,dng,A,EX,
"Ray, Cy",14,010,cray,A,,
"Student, Test",15,,0a1b2c,A,,
"""


def moodle_upload(*marks):
    """The first students' rows, without the other assignment."""
    rows = ["Zoë,O'Neill,007,zoe@example.org", "Bo,Ek,,bo@example.org"]
    lines = [f"{row},{mark}" for row, mark in zip(rows, marks, strict=False)]
    return ["First name,Last name,ID number,Email address,Assignment: hw1 (Real)", *lines]


def entered(course):
    """The marks in a Canvas upload, by SIS id."""
    rows = read_csv(course.private / "gradebook.csv")
    return {row["SIS User ID"]: row["HW 1 (123)"] for row in rows if row["ID"]}


def graded(course, text, *options, encoding="utf-8"):
    roster = course.folder.parent / "roster.csv"
    roster.write_bytes(text.encode(encoding))
    course.marks = course.grade("--roster", roster, *options)
    return (course.private / "gradebook.csv").read_bytes()


@pytest.mark.parametrize(
    ("encoding", "separator", "ending", "title"),
    [
        ("utf-8", ",", "\n", ""),
        ("utf-8-sig", ",", "\r\n", 'Marks "2027\n\n'),
        ("cp1252", ";", "\r\n", ""),
        ("utf-16", "\t", "\r", ""),
    ],
)
def test_moodle(course, encoding, separator, ending, title):
    course.hand_in("007", "Zoë ONeill_1_assignsubmission_file/x.ipynb")
    course.hand_in("BO@example.org", "Bo Ek_2_assignsubmission_file/x.ipynb")
    text = (title + MOODLE.replace(",", separator)).replace("\n", ending)
    result = graded(course, text.format("-", "-"), "--out-of", 5, encoding=encoding)
    assert result.decode("utf-8-sig").splitlines() == moodle_upload(5, 5)
    assert course.marks["009"]["status"] == "missing"
    assert "No submission:\n  009 Cy Ray" in course.printed


@pytest.mark.parametrize(
    ("encoding", "separator", "ending"), [("cp1252", ";", "\r\n"), ("utf-16", "\t", "\r")]
)
def test_an_own_list_is_otherwise_the_same_byte_for_byte(course, encoding, separator, ending):
    course.hand_in("007")
    text = 'Marks "2027\n\n"Name",ID,hw0,hw1\nZoë ,007,3,{}\nBo,008,4,2\n'
    text = text.replace(",", separator).replace("\n", ending)
    result = graded(course, text.format(""), "--out-of", 5, encoding=encoding)
    assert result == text.format(5).encode(encoding)


def test_moodles_unstated_maximum_is_never_guessed(course):
    course.hand_in("007")
    with pytest.raises(ValueError, match=r"--out-of 100 .* 5 points are scaled"):
        graded(course, MOODLE.format("-", "-"))
    filled = graded(course, MOODLE.format("-", "-"), "--out-of", 100)
    assert filled.decode().splitlines() == moodle_upload(100)
    assert "overrides" in course.printed


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('Vorname,ID-Nummer,"Aufgabe: hw1 (Punkte)"\nA,007,{}\n', []),
        ('Prénom,Numéro,"Devoir : hw1 (Brut)"\nA,007,{}\n', ["--id-column", "Numéro"]),
        ("姓名,学号,作业一\nA,007,{}\n", ["--id-column", "学号", "--column", "作业一"]),
        ("Name,Student ID,HW 1\nA,007,{}\n", []),
        ("Username,hw1 [Total Pts: 20 Percentage] |7\n007,{}\n", []),
        ("OrgDefinedId,hw1 Points Grade,End-of-Line Indicator\n#007,{},#\n", []),
        ("Student,ID,SIS User ID,Section,hw1 (9)\nPoints Possible,,,,0\nA,1,007,A,{}\n", []),
    ],
)
def test_no_column_is_filled_until_its_maximum_is_known(course, text, options):
    course.hand_in("007")
    with pytest.raises(ValueError, match="--out-of"):
        graded(course, text.format("-"), *options)
    assert not list(course.private.glob("*.csv"))
    filled = graded(course, text.format("-"), *options, "--out-of", 20)
    assert filled.decode() == text.format(20).replace('"', "")


def test_ids_that_were_saved_as_decimals(course):
    course.hand_in("1001", "leeann_11_901_hw1.ipynb")
    text = "Student,ID,SIS User ID,Section,hw1 (1)\nAnn,11.0,1001.0,A,{}\n"
    assert graded(course, text.format(""), "--out-of", 5).decode() == text.format(5)
    assert course.marks["leeann_11_901_hw1.ipynb"]["student_id"] == "1001"


def test_a_markdown_fence_is_not_a_student(course):
    course.hand_in("007")
    result = graded(course, "```csv\nID,Name\n---,---\n007,Ann\n```\n")
    assert result.decode() == "```csv\nID,Name,hw1\n---,---\n007,Ann,5\n```\n"
    assert list(course.marks) == ["007.ipynb"]


def test_summary_rows_are_not_students(course):
    course.hand_in("007")
    text = "ID,Name,hw1\n007,Ann,\n008,Mean,\n,Bo Ek,\nTotal,,0\n,Class average:,0\n"
    graded(course, text, "--out-of", 5)
    assert "No submission:\n  008 Mean\n  Bo Ek\nMarks" in course.printed


def test_canvas_is_scaled_and_keeps_its_marks(course):
    course.hand_in("007", "leeann_11_901_hw1.ipynb")
    course.hand_in("bek", "ekbo_LATE_12_902_hw1-1.ipynb")
    course.hand_in("009", "ngdi_13_903_hw1.ipynb")
    assert graded(course, CANVAS.format("", "7.00")).decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,HW 1 (123)",
        "Points Possible,,,,,10.00",
        '"Lee, Ann",11,007,alee,A,10',
    ]
    assert "008 Ek, Bo: 7.00, but the work gets 10 (an adjustment of -1.5 " in course.printed
    assert "2 marks NOT entered" in course.printed and "dealt with" not in course.printed
    assert [name for name, row in course.marks.items() if row["status"] == "missing"] == ["010"]
    with pytest.raises(ValueError, match="needs the ids"):
        graded(course, CANVAS.format("", "7.00"), "--overwrite")
    graded(course, CANVAS.format("6", "7.00"), "--overwrite", "bek")
    assert entered(course) == {"008": "10"}
    assert "replaced in the gradebook:\n  008 Ek, Bo: 7.00 to 10\n" in course.printed


def test_the_stated_maximum_is_used_or_refused(course):
    course.hand_in("a@example.org")
    worksheet = (
        "Identifier,Full name,Email address,Grade,Maximum Grade\nP 1,A,a@example.org,{},100\n"
    )
    assert graded(course, worksheet.format("")).decode() == worksheet.format(100)
    with pytest.raises(ValueError, match="out of 100, not 5"):
        graded(course, worksheet.format(""), "--out-of", 5)
    in_words = CANVAS.replace("10.00", "ten").replace("alee", "a@example.org")
    with pytest.raises(ValueError, match=r"line 3.*give --out-of"):
        graded(course, in_words.format("", ""))
    graded(course, in_words.format("", ""), "--out-of", 10)
    assert entered(course) == {"007": "10"}


def test_a_new_canvas_column_gets_its_points_possible(course):
    course.hand_in("007")
    text = CANVAS.format("", "").replace("HW 1", "Essay")
    lines = graded(course, text).decode().splitlines()
    assert [line.rpartition(",")[2] for line in lines] == ["hw1", "5", "5"]
    assert "Essay" not in lines[0]
    with pytest.raises(ValueError, match=r"Essay \(123\)"):
        graded(course, text, "--column", "Esay")


def test_ids_at_odds_with_the_roster_are_held_until_credited(course):
    course.hand_in("007", "leeann_11_901_hw1.ipynb")
    course.hand_in("alee", "ekbo_12_902_hw1.ipynb")
    course.hand_in("10", "emailed.ipynb")
    graded(course, CANVAS.format("", ""))
    assert entered(course) == {"007": "10"}
    assert "008 Ek, Bo uploaded" in course.marks["ekbo_12_902_hw1.ipynb"]["reason"]
    assert "leading zeros" in course.marks["emailed.ipynb"]["reason"]

    first, second = read_csv(course.private / "review.csv")
    typed = [first | {"credit to": "bek"}, second | {"credit to": "10"}]
    write_csv(course.private / "review.csv", typed)
    graded(course, CANVAS.format("", ""), "--still-current")
    assert entered(course) == {"007": "10", "008": "10", "010": "10"}


def test_a_sender_who_has_left_the_class_earns_nobody_a_mark(course):
    course.hand_in("007", "gonegus_99_901_hw1.ipynb")
    graded(course, CANVAS.format("", ""))
    assert entered(course) == {}


def test_two_ids_of_one_student_are_doubled(course):
    course.hand_in("007")
    course.hand_in("zoe@example.org")
    filled = graded(course, MOODLE.format("-", "-"), "--out-of", 5)
    assert filled.decode().splitlines() == moodle_upload()
    assert "doubled" in course.marks["007.ipynb"]["reason"]


def test_an_excel_workbook(course, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("Class")
    for row in [["Marks"], [], ["Name", "Student no.", "HW1", "Total"], ["Ann", 7, None, "=C4"]]:
        sheet.append(row)
    sheet.append(["Bo", "008", '=""', "=C5"])
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "class.xlsx")
    course.hand_in("007")
    course.hand_in("008")
    course.grade("--roster", tmp_path / "class.xlsx", "--out-of", 100)
    sheet["C4"] = 100
    result = openpyxl.load_workbook(course.private / "gradebook.xlsx")
    assert [list(s.values) for s in result] == [list(s.values) for s in book]
    assert result["Class"]["B4"].number_format == "000"


@settings(max_examples=15)
@given(
    filled=st.sets(st.tuples(st.integers(1, 3), st.integers(2, 30))),
    column=st.integers(1, 31),
    entries=st.dictionaries(st.integers(1, 3), st.sampled_from([0.0, 7.25, "a <b> & é"])),
)
def test_a_column_is_entered_as_openpyxl_would_enter_it(filled, column, entries):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for place in filled | {(1, 1), (2, 1), (3, 1)}:
        book.active.cell(*place, str(place))
    book.save(saved)
    result = io.BytesIO(with_entries(saved.getvalue(), book.active.title, {column: entries}))
    for line, entry in entries.items():
        book.active.cell(line, column, entry)
    assert list(openpyxl.load_workbook(result).active.values) == list(book.active.values)


def test_a_workbook_keeps_its_other_parts_and_no_outdated_total(course, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Student ID", "Total"], ["007", "=SUM(C2:D2)"]]:
        book.active.append(row)
    book.save(tmp_path / "plain.xlsx")
    with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain:
        parts = {name: plain.read(name) for name in plain.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet], count = re.subn(rb"</f><v ?/>|</f><v></v>", b"</f><v>0</v>", parts[sheet])
    assert count == 1
    parts["xl/drawings/drawing1.xml"] = b"<a-text-box-that-openpyxl-would-drop/>"
    with zipfile.ZipFile(tmp_path / "class.xlsx", "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)

    course.hand_in("007")
    course.grade("--roster", tmp_path / "class.xlsx")
    result = course.private / "gradebook.xlsx"
    with zipfile.ZipFile(result) as archive:
        changed = {name for name, data in parts.items() if archive.read(name) != data}
    assert changed <= {sheet, "xl/workbook.xml"}
    saved = openpyxl.load_workbook(result, data_only=True, read_only=True)
    assert list(saved.active.values) == [("Student ID", "Total", "hw1"), ("007", None, 5)]
    saved.close()
