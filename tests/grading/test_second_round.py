"""Grading again, adjustments, and the kinds of assignment that need more than one mark a file."""

import os
import re
import shutil
from pathlib import Path

import nbformat
import pytest

from assignments.classroom import read_csv, write_csv
from assignments.conftest import Course
from grading.learning_systems import SITES, Blackboard, Canvas, Worksheet
from grading.rounds import column, feedback, grade, work

STORED = Path(__file__).parents[1] / "assignments" / "format2"
HEADINGS = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed"
GROUPS = (
    f"{HEADINGS},Group\n"
    "Participant 18,Ann Lee,ann@example.org,Submitted for grading,,100.00,Yes,O'Pair_C\n"
    "Participant 23,Bo Ek,bo@example.org,Submitted for grading,,100.00,Yes,O'Pair_C\n"
    "Participant 3,Cy Ray,cy@example.org,No submission,,100.00,Yes,Default group\n"
    "Participant 4,Di Ng,di@example.org,No submission,,100.00,Yes,Default group\n"
)
PAIR, ANN = "OPair C_3_assignsubmission_file/", "Ann Lee_7_assignsubmission_file/hw1.ipynb"


def worksheet(status="Submitted for grading -  - ", mark="", can_change="Yes"):
    return f"{HEADINGS}\nParticipant 7,Ann Lee,ann@example.org,{status},{mark},100,{can_change}\n"


def upload(course, name="Grade"):
    return column(read_csv(course.private / "gradebook.csv"), name)


def adjust(course, *rows):
    text = "\n".join(["student id,change,reason", *rows])
    (course.private / "adjustments.csv").write_text(text, encoding="utf-8")


def a_round(course, site, slips, *options):
    """Download, grade and upload. ``slips`` says who has handed in, and who lost a point."""
    files = {site.file(n): work(course, str(1000 + n), slip) for n, slip in slips.items()}
    text = site.download().decode(site.encoding)
    grade(course, files, text, *site.options, *options, encoding=site.encoding)
    site.upload((course.private / site.file_name).read_bytes())
    return [record.mark for record in site.records]


@pytest.mark.parametrize("kind", [site for site in SITES if site().team(0) == [0]])
def test_a_resubmission_is_entered_and_a_penalty_stands(course, kind):
    site = kind()
    a_round(course, site, {0: True, 1: False, 2: False})
    site.enter(1, "83.94")
    site.hand_in(0)
    site.hand_in(1)
    assert a_round(course, site, dict.fromkeys(range(4), False)) == [
        "100.00", "83.94", "100.00", "100.00",
    ]  # fmt: skip
    assert set(site.read((course.private / site.file_name).read_bytes())) == {0, 3}
    assert not (course.private / "feedback" / "hw1-1001.html").exists()
    assert "(an adjustment of -0.803 would agree)" in course.printed

    adjust(course, "1001,-0.803,Two days late")
    assert a_round(course, site, dict.fromkeys(range(4), False))[1] == "83.94"
    assert "Two days late" in (course.private / "feedback" / "hw1-1001.html").read_text("utf-8")


@pytest.mark.parametrize(("kind", "others"), [(Worksheet, {}), (Canvas, {1: False})])
def test_our_earlier_mark_is_a_typed_one_once_it_is_put_back(course, kind, others):
    site = kind()
    a_round(course, site, {0: True})
    assert a_round(course, site, {0: False} | others)[0] == "100.00"
    site.enter(0, "80")
    for _ in range(2):
        assert a_round(course, site, {0: False} | others)[0] == "80.00"


def test_only_our_part_of_a_comment_is_renewed(course):
    site = Worksheet()
    adjust(course, "1000,-0.5,Late & <unnamed>")
    a_round(course, site, {0: True, 1: True})
    site.change(0, comment=f"<p>See me.</p> {site.records[0].comment} Medical note seen.")
    site.change(1, comment="Weak start.")
    assert a_round(course, site, {0: False, 1: False})[:2] == ["90.00", "100.00"]
    first, second = (record.comment for record in site.records[:2])
    assert first.startswith("<p>See me.</p> hw1: 4.5 of 5") and first.count("<unnamed>") == 1
    assert first.endswith("solution. Medical note seen.") and second == "Weak start."
    assert "80.00 to 100 (check that your comment" in course.printed


def test_an_old_download_is_refused_and_a_reused_one_is_questioned(course, tmp_path):
    site = Canvas()
    (old := tmp_path / "old.csv").write_bytes(site.download())
    os.utime(old, (1, 1))
    course.hand_in("1000")
    course.grade("--roster", old)
    with pytest.raises(ValueError, match="same marks"):
        course.grade("--roster", old)
    course.grade("--roster", old, "--still-current")
    assert "dealt with" in course.printed and "downloaded" not in course.printed
    site.enter(0, "83.94")
    a_round(course, site, {0: False})
    with pytest.raises(ValueError, match=r"old\.csv is older .* 1000 had 83\.94"):
        course.grade("--roster", old)


@pytest.mark.parametrize("kind", [Worksheet, Blackboard])
def test_work_that_an_old_download_lacks_is_not_called_no_submission(course, kind):
    site = kind()
    for n in range(4):
        site.hand_in(n)
    site.enter(2, "50")
    a_round(course, site, {0: False, 3: False})
    assert re.search(r"NOT found among the submissions:\n  1001.*\n", course.printed)
    assert "No submission:\n  1001" not in course.printed
    assert "Work from 1 student was" in course.printed and "dealt with" not in course.printed

    site.enter(1, "50")
    a_round(course, site, {0: False, 3: False})
    assert "dealt with" in course.printed


def test_a_file_that_was_set_aside_is_not_called_lost(course):
    grade(course, {ANN: "not a notebook"}, worksheet())
    (row,) = read_csv(course.private / "review.csv")
    write_csv(course.private / "review.csv", [row | {"mark": "ignore"}])
    grade(course, {ANN: "not a notebook"}, worksheet())
    assert "NOT found" not in course.printed and "dealt with" in course.printed


@pytest.mark.parametrize("kind", [Worksheet, Blackboard])
def test_a_second_attempt_that_changes_no_mark_is_pointed_out(course, kind):
    site = kind()
    a_round(course, site, dict.fromkeys(range(4), True))
    site.enter(1, "70")
    site.enter(2, "70")
    site.hand_in(0)
    site.hand_in(1)
    a_round(course, site, dict.fromkeys(range(4), True))
    assert re.search(r"the new work\):\n  1000[^:]*: 80\nMarks kept", course.printed)
    assert re.search(r"1001.*, but the work handed in SINCE gets 80", course.printed)
    assert re.search(r"1002.*, but the work gets 80", course.printed)


@pytest.mark.parametrize(("mark", "is_listed"), [("", True), ("90.00", False)])
def test_a_typed_penalty_is_not_called_no_penalty(course, mark, is_listed):
    late = worksheet("Submitted for grading - 2 days late -  - ", mark)
    grade(course, {ANN: work(course, "1")}, late)
    assert ("with no penalty taken" in course.printed) == is_listed


@pytest.mark.parametrize("kind", SITES)
def test_new_submissions_are_refused_with_the_last_rounds_gradebook(course, kind):
    site = kind()
    a_round(course, site, {0: True})
    site.enter(0, "70")
    roster, download = (course.folder.parent / name for name in ("roster", "all.zip"))
    for time, path in enumerate([roster, course.private / "entered.json", download], 1):
        os.utime(path, (time, time))
    with pytest.raises(ValueError, match=r"all\.zip was saved after .* roster is from before"):
        course.grade("--roster", roster, *site.options, source=download)
    assert a_round(course, site, {0: True})[0] == "70.00"


def test_heeding_that_warning_leaves_our_marks_ours(course):
    site = Canvas()
    a_round(course, site, {0: True, 1: False})
    a_round(course, site, {0: False, 1: False})
    adjust(course, "1001,-1,Late")
    options = "--roster", course.folder.parent / "roster", "--still-current"
    course.grade(*options, source=course.folder.parent / "all.zip")
    assert a_round(course, site, {0: False, 1: False})[:2] == ["100.00", "80.00"]


def test_a_mark_that_no_work_supports_any_more_is_pointed_out(course):
    site = Canvas()
    a_round(course, site, {0: False, 1: False})
    assert a_round(course, site, {0: False})[1] == "100.00"
    assert "no finished work here:\n  1001 Bo Ek: 100.00" in course.printed


@pytest.mark.parametrize(("was_graded", "mark"), [(False, "100.00"), (True, "99.00")])
def test_blackboards_earlier_attempt_gives_way_unless_it_may_be_a_penalty(course, was_graded, mark):
    site = Blackboard()
    site.enter(0, "99")
    site.hand_in(0)
    if was_graded:
        (course.private / "gradebook.xls").touch()
    assert a_round(course, site, {0: False})[0] == mark
    assert "1000: Needs Grading(99.00)" in course.printed


def test_a_folder_graded_before_marks_were_remembered(tmp_path, capsys):
    """Never regenerate these files: they are format 2, as the release before the ledger left it."""
    shutil.copytree(STORED / "graded", tmp_path / "stored" / "hw1" / "private")
    course, roster = Course(tmp_path / "stored" / "hw1", tmp_path, capsys), tmp_path / "new.csv"
    ann, bo = read_csv(STORED / "graded" / "gradebook.csv")
    write_csv(roster, [ann, bo])
    marks = course.grade("--roster", roster, source=STORED / "submissions")
    assert column(marks, "mark") == ["4", "4.5"]  # the second rests on a mark typed in review
    assert upload(course) == []

    bo["Feedback comments"] += " Medical note seen."
    write_csv(roster, [ann | {"Grade": "70"}, bo])
    adjust(course, "Participant 2,0.5,A fault in the question")
    course.grade("--roster", roster, source=STORED / "submissions")
    assert upload(course) == [] and not (course.private / "feedback.zip").exists()
    course.grade("--roster", roster, "--overwrite", "Participant 2", source=STORED / "submissions")
    (comment,) = upload(course, "Feedback comments")
    assert upload(course) == ["100"] and "4.5" not in comment
    assert comment.startswith("hw1: 5 of 5") and comment.endswith("Medical note seen.")


def test_a_damaged_ledger_is_named(course):
    (course.private / "entered.json").write_text("[1")
    with pytest.raises(ValueError, match=r"entered\.json is damaged"):
        grade(course, {ANN: work(course, "1")}, worksheet())


def test_an_own_list_is_brought_up_to_date(course):
    text = "ID,hw1\n1,{}\n2,{}\n"
    grade(
        course,
        {f"{n}.ipynb": work(course, n, True) for n in "12"},
        text.format("", ""),
        "--out-of",
        5,
    )
    grade(course, {f"{n}.ipynb": work(course, n) for n in "12"}, text.format(4, 3), "--out-of", 5)
    assert upload(course, "hw1") == ["5", "3"]


def test_adjustments_add_up_stay_in_range_and_are_only_read(course):
    for student_id in ("007", "b", "c"):
        course.hand_in(student_id)
    course.grade()
    assert read_csv(course.private / "adjustments.csv") == []
    adjust(course, '7,-10%,"Late, by <b>a day"', '7,"-0,25",=No name', "B,1,Bonus", "d,-1,Late")
    typed = (course.private / "adjustments.csv").read_bytes()
    for _ in range(2):
        assert column(course.grade(), "mark") == ["4.25", "5", "5"]
    assert "NOT adjusted, having no finished mark:\n  d: -1, Late" in course.printed
    assert (course.private / "adjustments.csv").read_bytes() == typed
    page = (course.private / "feedback" / "hw1-007.html").read_text("utf-8")
    assert "4.25 out of 5" in page and "0.5 points taken off (Late, by &lt;b&gt;a day)" in page


def test_an_adjustment_shows_in_canvas_feedback(course):
    adjust(course, "1000,-1,Late")
    assert a_round(course, Canvas(), {0: False})[0] == "80.00"
    (page,) = feedback(course).values()
    assert "1 point taken off (Late)" in nbformat.reads(page, 4).cells[0].source


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("ann@example.org,-10,Late", "column change: '-10' is not a change of at most 5"),
        ("ann@example.org,,Late", "column change"),
        ("ann@example.org,-1,", "column reason"),
        (",-1,Late", "column student id"),
        ("an@example.org,-1,Late", "not the id of exactly one student"),
    ],
)
def test_a_bad_adjustment_is_named_and_nothing_is_written(course, row, message):
    adjust(course, row)
    with pytest.raises(ValueError, match=rf"adjustments\.csv, line 2.*{message}"):
        grade(course, {ANN: work(course, "1")}, worksheet())
    assert not (course.private / "marks.csv").exists()


def test_a_scale_is_refused_with_the_remedy(course):
    text = worksheet().replace("Maximum Grade", "Scale").replace("100", "Fail   Pass")
    with pytest.raises(ValueError, match="Type to Point"):
        grade(course, {ANN: work(course, "1")}, text, "--out-of", 100)


def test_a_locked_mark_is_kept(course):
    grade(course, {ANN: work(course, "1")}, worksheet(can_change="No"))
    assert upload(course) == [] and "locked" in course.printed


@pytest.mark.parametrize("typed", ["1001", "bo@example.org"])
def test_each_member_of_a_group_gets_its_mark(course, typed):
    adjust(course, "bo@example.org,-1,Private matter")
    grade(course, {f"{PAIR}hw1.ipynb": work(course, typed)}, GROUPS)
    assert upload(course, "Identifier") == ["Participant 18", "Participant 23"]
    assert upload(course) == ["100", "80"]
    page = feedback(course)[f"{PAIR}hw1-feedback.html"]
    assert "group's answers earned <strong>5" in page and "Private" not in page


@pytest.mark.parametrize(
    "files",
    [
        {f"{PAIR}a.ipynb": "ann@example.org", f"{PAIR}b.ipynb": "bo@example.org"},
        {f"{PAIR}a.ipynb": "cy@example.org"},
        {"Pair Z_3_assignsubmission_file/a.ipynb": "1001"},
        {"Default group_0_assignsubmission_file/a.ipynb": "1001"},
    ],
)
def test_a_groups_work_in_doubt_earns_nobody_a_mark(course, files):
    grade(course, {name: work(course, typed) for name, typed in files.items()}, GROUPS)
    assert upload(course) == [] and "Needs review" in course.printed


def test_those_with_no_group_do_not_share_a_mark_or_feedback(course):
    name = "Default group_0_assignsubmission_file/a.ipynb"
    grade(course, {name: work(course, "di@example.org")}, GROUPS)
    assert upload(course, "Full name") == ["Di Ng"]
    assert not (course.private / "feedback.zip").exists()


@pytest.mark.parametrize(("typed", "marks"), [("mark", []), ("credit to", ["100"])])
def test_a_draft_waits_for_a_ruling_that_lapses_once_it_is_handed_in(course, typed, marks):
    files, draft = {ANN: work(course, "1")}, worksheet("Draft (not submitted) -  - ")
    assert "is a draft" in grade(course, files, draft)[ANN]["reason"]
    assert upload(course) == []
    (row,) = read_csv(course.private / "review.csv")
    ruling = "ignore" if typed == "mark" else row["student id"]
    write_csv(course.private / "review.csv", [row | {typed: ruling}])
    grade(course, files, draft)
    assert upload(course) == marks
    grade(course, files, worksheet())
    assert upload(course) == ["100"]


def test_a_reopened_attempt_is_not_called_missing(course):
    text = worksheet() + "Participant 8,Bo Ek,bo@example.org,Reopened - 2 days late -  - ,,100,Yes"
    assert grade(course, {ANN: work(course, "1")}, text)["bo@example.org"]["status"] == "reopened"
    assert "No submission" not in course.printed


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Sam Lee_9_assignsubmission_file/hw1.ipynb", "2002"),
        ("Lee Sam_9_assignsubmission_file/hw1.ipynb", "2002"),
        ("7-900 - Sam Lee - Oct 1, 2026 105 PM/hw1.ipynb", "2002"),
        ("hw1_j_lee_attempt_2026-10-01-12-00-00_hw1.ipynb", "2002"),
        ("hw1_j_lee_attempt_2026-10-01-12-00-00_hw1.ipynb", "1001"),
        ("Week 1_j_lee_attempt_2026-10-01-12-00-00_hw1.ipynb", "j_lee"),
    ],
)
def test_a_namesake_is_neither_credited_nor_held_up(course, name, typed):
    roster = (
        "First Name,Last Name,Username,Student ID,hw1 [Total Pts: 5 Score] |1\nSam,Lee,lee,1001,"
    )
    marks = grade(course, {name: work(course, typed)}, roster)
    assert column(marks, "status") == ["needs review", "missing"]
    if typed != "1001":
        files = {name: work(course, typed), "hers.ipynb": work(course, "1001")}
        assert grade(course, files, roster)["hers.ipynb"]["mark"] == "5"


def test_names_in_another_order_are_told_apart(course):
    roster = "First name,Last name,ID number\nSam,Lee,1001\nLee,Sam,2002\n"
    name = "Lee Sam_9_assignsubmission_file/hw1.ipynb"
    assert (
        "2002 Lee Sam uploaded"
        in grade(course, {name: work(course, "1001")}, roster)[name]["reason"]
    )
