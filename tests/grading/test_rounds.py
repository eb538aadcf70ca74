"""A whole round with each learning system: its download and gradebook in, its uploads out."""

import nbformat
import openpyxl
import pytest

from assignments.classroom import read_csv, write_csv
from grading.rounds import column, feedback, grade, work
from pkcourse.grading.systems import sender_of

WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
    '"Grade can be changed","Last modified (grade)","Feedback comments"\n'
    '"Participant 7","Ann O\'Lee",ann@example.org,"Submitted for grading -  - ",,100.00,Yes,-,\n'
    '"Participant 17","Bo Ek",bo@example.org,"Submitted for grading - 2 hours 1 min late - ",,'
    "100.00,Yes,-,\n"
    '"Participant 8","Bo Ek",ek@example.org,"No submission - Assignment is overdue by: 2 days",,'
    '100.00,Yes,-,"See me"\n'
)
ANONYMOUS = (
    'Identifier,Status,Grade,"Maximum grade","Feedback comments"\n'
    '"Participant 17",Submitted,,100.00,\n"Participant 7",Submitted,,100.00,"Well, done"\n'
)
GERMAN = (
    "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Feedback als Kommentar\n"
    'Teilnehmer/in7,Ann OLee,Zur Bewertung abgegeben,,"24,00",\n'
    'Teilnehmer/in17,Bo Ek,Zur Bewertung abgegeben - 1 Tag zu spät,,"24,00",\n'
)
ANN, BO = "Ann OLee_7_assignsubmission_file/", "Bo Ek_17_assignsubmission_file/"
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,hw1 (5)\n    Points Possible,,,,,10.00\n"
    '"Lee 2nd, Ann",11,1001,ann,A,{}\n"Ek, Bo",12,1002,bo,A,{}\n'
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"hw1 [Total Pts: 12.5 Score] |271"\r\n'
    '"Lee"\t"Ann"\t"a_lee"\t"1001"\t{}\r\n"Ek"\t"Bo"\t"lee"\t"1002"\t{}\r\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,hw1 Points Grade <Numeric MaxPoints:50 Weight:10>,"
    "End-of-Line Indicator\n#1001,Lee,Ann,{},#\n#1002,Ek,Bo,{},#\n"
)


def test_moodles_worksheet_needs_no_option_and_no_id_column(course):
    files = {f"{ANN}hw1.ipynb": work(course, "1001"), f"{BO}a/b.ipynb": work(course, "1002", True)}
    marks = grade(course, files, WORKSHEET)
    assert column(marks, "late") == ["", "late", ""]
    assert column(marks, "status") == ["marked", "marked", "missing"]
    rows = read_csv(course.private / "gradebook.csv")
    assert column(rows, "Grade") == ["100", "80"]
    comments = column(rows, "Feedback comments")
    assert comments[1].startswith("hw1: 4 of 5 points. You lost points on question 1.")
    pages = feedback(course)
    assert set(pages) == {f"{ANN}hw1-feedback.html", f"{BO}hw1-feedback.html"}
    assert "4 out of 5</strong>, which is 80 out of 100" in pages[f"{BO}hw1-feedback.html"]


def test_moodles_anonymous_worksheet_keeps_a_comment_of_the_instructors(course):
    files = {
        f"Participant_{number}_assignsubmission_file/hw1.ipynb": work(course, f"s{number}", slips)
        for number, slips in [(7, False), (17, True)]
    }
    grade(course, files, ANONYMOUS)
    rows = read_csv(course.private / "gradebook.csv")
    assert column(rows, "Grade") == ["80", "100"]
    assert [text[:10] for text in column(rows, "Feedback comments")] == ["hw1: 4 of ", "Well, done"]
    assert "Participant_7_assignsubmission_file/hw1-feedback.html" in feedback(course)


def test_a_german_worksheet(course):
    files = {f"{ANN}hw1.ipynb": work(course, "1001"), f"{BO}hw1.ipynb": work(course, "1002", True)}
    assert sorted(column(grade(course, files, GERMAN), "late")) == ["", "late"]
    assert column(read_csv(course.private / "gradebook.csv"), "Bewertung") == ["24", "19,2"]


def test_a_friends_notebook_is_held_though_the_worksheet_has_no_ids(course):
    files = dict.fromkeys([f"{ANN}hw1.ipynb", f"{BO}hw1.ipynb"], work(course, "1001"))
    assert column(grade(course, files, WORKSHEET), "mark") == ["", "", ""]
    assert not (course.private / "feedback.zip").exists()
    ann, bo = read_csv(course.private / "review.csv")
    typed = [ann | {"credit to": ann["student id"]}, bo | {"mark": "0"}]
    write_csv(course.private / "review.csv", typed)
    assert column(grade(course, files, WORKSHEET), "mark") == ["5", "0", ""]


def test_a_worksheet_of_another_assignment_gets_no_marks(course):
    files = {"Ann OLee_99_assignsubmission_file/hw1.ipynb": work(course, "ann@example.org")}
    assert "(Moodle's 99) is not in" in column(grade(course, files, WORKSHEET), "reason")[0]


def test_only_different_work_from_one_student_is_doubled(course):
    handout = (course.folder / "student" / "hw1.ipynb").read_text(encoding="utf-8")
    files = dict.fromkeys([f"{ANN}hw1.ipynb", f"{ANN}hw1 (1).ipynb"], work(course, "1001"))
    files |= {f"{ANN}blank.ipynb": handout, f"{ANN}lab.ipynb": '{"cells": []}'}
    files |= {f"{BO}{slips}.ipynb": work(course, "1002", slips) for slips in (False, True)}
    assert column(grade(course, files, WORKSHEET), "mark") == ["5", "", "", ""]


def test_canvas_gets_feedback_that_opens_under_the_name_handed_in(course):
    files = {
        "lee2ndann_11_901_hw_1_2_.ipynb": work(course, "1001"),
        "ekbo_LATE_12_902_hw1.ipynb": work(course, "1020", True),  # mistyped, but Canvas knows him
    }
    assert column(grade(course, files, CANVAS.format("", "")), "late") == ["", "late"]
    assert (course.private / "gradebook.csv").read_text() == CANVAS.format(10, 8).replace("  ", "")
    pages = feedback(course)
    assert [name.removesuffix("hw1-feedback.ipynb") for name in sorted(pages)] == [
        "ekbo_LATE_12_902_",
        "lee2ndann_11_901_",
    ]
    notebook = nbformat.reads(pages[min(pages)], 4)
    nbformat.validate(notebook)
    assert "**4 out of 5**" in notebook.cells[0].source
    assert course.student("1020").private(1).mistakes[0].feedback in notebook.cells[1].source


def test_a_digit_in_a_canvas_name_does_not_turn_off_the_uploader_check(course):
    files = {"lee2ndann_11_901_hw1.ipynb": work(course, "1002")}
    reason = column(grade(course, files, CANVAS.format("", "")), "reason")[0]
    assert "but 1001 Lee 2nd, Ann uploaded" in reason


def test_anonymous_canvas_is_not_called_done(course):
    files = {"anon_12345_901_hw1.ipynb": work(course, "1001")}
    files["LATE_anon_x7Qp2_902_hw1.ipynb"] = work(course, "1002")
    marks = grade(course, files, CANVAS.format("N/A", "N/A"))
    assert (column(marks, "mark"), column(marks, "late")) == (["5", "5"], ["", "late"])
    assert "NO mark could be entered" in course.printed and "dealt with" not in course.printed
    assert not (course.private / "gradebook.csv").exists()


def test_blackboard_marks_the_last_attempt(course):
    files = {}
    for user, typed, day, slips in [
        ("a_lee", "1001", "01", True),
        ("a_lee", "1001", "03", False),
        ("lee", "lee", "02", True),
    ]:
        stem = f"hw_1_{user}_attempt_2026-10-{day}-12-00-00"
        files |= {f"{stem}.txt": "Name: ", f"{stem}_hw1.ipynb": work(course, typed, slips)}
    text = BLACKBOARD.format('"Needs Grading"', '"Needs Grading"')
    marks = grade(course, files, text, "--due", "2026-10-02 12:00", encoding="utf-16")
    assert column(marks, "late") == ["late", ""]
    filled = (course.private / "gradebook.xls").read_bytes()
    assert filled == BLACKBOARD.format('"12.5"', '"10"').encode("utf-16")


def test_ignoring_the_last_attempt_brings_in_the_one_before(course):
    stem = "hw1_lee_attempt_2026-10-0{}-12-00-00_hw1.ipynb"
    files = {stem.format(1): work(course, "lee", True), stem.format(2): "{"}
    assert column(grade(course, files, BLACKBOARD.format("", "")), "mark") == ["", ""]
    (row,) = read_csv(course.private / "review.csv")
    write_csv(course.private / "review.csv", [row | {"mark": "ignore"}])
    marks = grade(course, files, BLACKBOARD.format("", ""))
    assert (marks[stem.format(1)]["mark"], marks[stem.format(2)]["status"]) == ("4", "ignored")


def test_a_file_added_by_hand_is_marked_but_has_no_place_in_the_zip(course):
    files = {f"{ANN}hw1.ipynb": work(course, "1001"), "late.ipynb": work(course, "bo@example.org")}
    assert column(grade(course, files, WORKSHEET), "mark") == ["5", "5", ""]
    assert "feedback.zip for only 1 of the 2 finished" in course.printed


def test_brightspace_keeps_students_apart_whichever_number_they_share(course):
    files = {
        "900-71 - Ann Lee - Oct 1, 2026 105 PM/hw1.ipynb": work(course, "1001"),
        "900-72 - Bo Ek - Oct 1, 2026 959 PM/hw1.ipynb": work(course, "1002", True),
    }
    assert column(grade(course, files, BRIGHTSPACE.format("", "")), "mark") == ["5", "4"]


def test_brightspace_marks_the_last_attempt(course):
    files = {
        "71-900 - Ann Lee - Oct 1, 2026 105 PM/hw1.ipynb": work(course, "1001", True),
        "71-900 - Ann Lee - Oct 1, 2026 959 PM/hw1.ipynb": work(course, "1001"),
        "72-900 - Bo Ek - Oct 1, 2026 1200 PM - hw1.ipynb": work(course, "1002", True),
        "index.html": "<html>",
    }
    marks = grade(course, files, BRIGHTSPACE.format("", ""), "--due", "2026-10-01 17:00")
    assert (column(marks, "student_id"), column(marks, "late")) == (["1001", "1002"], ["late", ""])
    assert (course.private / "gradebook.csv").read_text() == BRIGHTSPACE.format(50, 40)


def test_a_new_column_leaves_brightspaces_last_column_last(course, tmp_path):
    files = {"a.ipynb": work(course, "1001")}
    grade(course, files, "OrgDefinedId,End-of-Line Indicator\n#1001,#\n#1002,#\n")
    heading = "hw1 Points Grade <Numeric MaxPoints:5>"
    filled = f"OrgDefinedId,{heading},End-of-Line Indicator\n#1001,5,#\n"
    assert (course.private / "gradebook.csv").read_text() == filled

    book = openpyxl.Workbook()
    for row in [("OrgDefinedId", "End-of-Line Indicator"), ("#1001", "#"), ("#1002", "#")]:
        book.active.append(row)
    book.save(tmp_path / "grades.xlsx")
    options = "--roster", tmp_path / "grades.xlsx", "--still-current"
    course.grade(*options, source=tmp_path / "all.zip")
    assert (course.private / "gradebook.csv").read_text().split() == filled.split()


@pytest.mark.parametrize("name", ["hw1.ipynb", "hw1_10001.ipynb", "Ann Lee_2026_10_hw1.ipynb"])
def test_a_plain_file_has_no_sender(name):
    assert sender_of(name) is None
