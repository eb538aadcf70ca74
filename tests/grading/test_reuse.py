"""Grading with a gradebook that has been graded with already."""

import os
import time
import zipfile

import pytest

from assignments.classroom import read_csv, write_csv
from grading.learning_systems import SITES, Canvas, Worksheet
from grading.rounds import work


def hand_in(course, site, n, text=None):
    path = course.inbox / site.file(n)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text or work(course, str(1000 + n)), encoding="utf-8")


def download(course, site, name="grades.csv"):
    (path := course.folder.parent / name).write_bytes(site.download())
    return "--roster", path, *site.options


def upload(course, site):
    site.upload((course.private / site.file_name).read_bytes())
    return [record.mark for record in site.records]


def results(course):
    return {path: path.read_bytes() for path in course.private.rglob("*") if path.is_file()}


@pytest.mark.parametrize("kind", SITES)
@pytest.mark.parametrize("late", [0, 2])
def test_new_work_in_a_folder_is_refused_with_the_last_rounds_gradebook(course, kind, late):
    site = kind()
    hand_in(course, site, 0)
    course.grade(*(old := download(course, site)))
    upload(course, site)
    site.enter(0, "70")
    hand_in(course, site, late, work(course, str(1000 + late), slips=True))
    before = results(course)
    with pytest.raises(ValueError, match=r"inbox holds work that is new.* again"):
        course.grade(*old)
    assert results(course) == before
    course.grade(*download(course, site, "grades (1).csv"))
    assert upload(course, site)[:3:2] == ["70.00", "80.00" if late else ""]


def test_a_round_is_carried_on_with_one_download_and_uploaded_whole(course):
    site = Canvas()
    for n, text in enumerate([None, None, "not a notebook", None]):
        hand_in(course, site, n, text)
    options = download(course, site)
    course.grade(*options)
    course.grade(*(options := (*options, "--still-current")))
    (row,) = read_csv(course.private / "review.csv")
    write_csv(course.private / "review.csv", [row | {"mark": "3"}])
    course.grade(*options)
    (course.private / "adjustments.csv").write_text("student id,change,reason\n1001,-1,Late")
    course.grade(*options)
    aside = (course.inbox / site.file(3)).rename(course.folder.parent / "aside")
    course.grade(*options)
    aside.rename(course.inbox / site.file(3))
    course.grade(*options)
    assert upload(course, site) == ["100.00", "80.00", "60.00", "100.00"]


def test_a_damaged_record_is_named(course):
    hand_in(course, site := Canvas(), 0)
    course.grade(*download(course, site))
    (course.private / "round.json").write_text("[]")
    with pytest.raises(ValueError, match=r"round\.json is damaged"):
        course.grade(*download(course, site))


def test_a_very_long_comment_is_read_and_kept(course):
    site, comment = Worksheet(), "See me, please. " * 10_000 + "Soon."
    site.change(0, comment=comment)
    hand_in(course, site, 0)
    course.grade(*download(course, site))
    assert upload(course, site)[0] == "100.00" and site.records[0].comment == comment


UNGUARDED = [kind for kind in SITES if not kind.guards_newer_records]


def penalise(course, n):
    (course.private / "adjustments.csv").write_text(f"student id,change,reason\n{1000 + n},-1,Late")


def save_again(path, site):
    """As a spreadsheet does it: a new time, other line ends, and 100 for 100.00."""
    text = path.read_bytes().decode(site.encoding).replace("\r\n", "\n").replace(".00", "")
    path.write_bytes(text.encode(site.encoding))
    os.utime(path, (later := time.time() + 60, later))


@pytest.mark.parametrize("kind", UNGUARDED)
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_two_old_downloads_cannot_undo_a_typed_mark(course, kind, is_saved_again):
    site = kind()
    for n in (0, 1):
        hand_in(course, site, n)
    course.grade(*(old := download(course, site)))
    upload(course, site)
    site.enter(0, "70")
    penalise(course, 1)
    if is_saved_again:
        save_again(old[1], site)
    before = results(course)
    with pytest.raises(ValueError, match=r"(?s)could undo.* again.*--still-current"):
        course.grade(*old)
    assert results(course) == before
    course.grade(*download(course, site))
    assert upload(course, site) == ["70.00", "80.00", "", ""]


@pytest.mark.parametrize("kind", UNGUARDED)
@pytest.mark.parametrize("old", [0, 1])
def test_any_earlier_gradebook_is_known_by_its_marks_when_it_is_saved_again(course, kind, old):
    """The first led to an upload, and the second to none."""
    site, downloads = kind(), []
    hand_in(course, site, 0)
    for n in range(3):
        if n == 2:
            site.enter(0, "70")
        downloads.append(download(course, site, f"grades ({n}).csv"))
        course.grade(*downloads[n])
        upload(course, site)
    hand_in(course, site, 1)
    save_again(downloads[old][1], site)
    with pytest.raises(ValueError, match="could undo"):
        course.grade(*downloads[old])


def test_a_gradebook_that_needed_no_change_is_not_trusted_for_a_later_one(course):
    hand_in(course, site := Canvas(), 0)
    course.grade(*download(course, site))
    upload(course, site)
    course.grade(*(checked := download(course, site)))
    course.grade(*checked)  # there is nothing to upload, and so nothing to undo
    penalise(course, 0)
    with pytest.raises(ValueError, match="could undo"):
        course.grade(*checked)
    course.grade(*download(course, site))
    assert upload(course, site)[0] == "80.00"


def test_moodles_worksheet_may_be_reused_since_moodle_keeps_what_is_newer(course):
    site = Worksheet()
    hand_in(course, site, 0)
    course.grade(*(old := download(course, site)))
    upload(course, site)
    site.enter(0, "70")
    course.grade(*old)
    assert upload(course, site)[0] == "70.00"


def withdraw_a_penalty(course, site):
    """The site is left holding 80 for work that gets 100. Returns the download that shows 100."""
    hand_in(course, site, 0)
    course.grade(*download(course, site))
    upload(course, site)
    penalise(course, 0)
    course.grade(*(old := download(course, site)))
    assert upload(course, site)[0] == "80.00"
    (course.private / "adjustments.csv").unlink()
    return old


@pytest.mark.parametrize("kind", UNGUARDED)
def test_an_old_gradebook_cannot_say_that_nothing_needs_changing(course, kind):
    old = withdraw_a_penalty(course, site := kind())
    with pytest.raises(ValueError, match="miss some that need changing"):
        course.grade(*old)
    course.grade(*download(course, site))
    assert upload(course, site)[0] == "100.00"
    course.grade(*download(course, site), "--still-current")  # it looks just like the old one
    hand_in(course, site, 1)
    course.grade(*download(course, site))
    assert upload(course, site)[:2] == ["100.00"] * 2


def is_questioned(course):
    return "since you downloaded this worksheet" in " ".join(course.printed.split())


def test_an_old_worksheet_is_questioned_every_time(course):
    old = withdraw_a_penalty(course, site := Worksheet())
    for _ in range(2):
        course.grade(*old)
        assert is_questioned(course)
    course.grade(*download(course, site))
    assert not is_questioned(course) and upload(course, site)[0] == "100.00"


def test_overwriting_from_a_fresh_worksheet_raises_no_false_alarm(course):
    hand_in(course, site := Worksheet(), 0)
    course.grade(*download(course, site))
    upload(course, site)
    site.enter(0, "95")
    course.grade(*download(course, site), "--overwrite", "1000")
    assert not is_questioned(course) and "your comment" not in course.printed
    assert upload(course, site)[0] == "100.00"


@pytest.mark.parametrize("kind", SITES)
def test_an_old_zip_cannot_undo_a_second_attempt(course, kind):
    site, zips = kind(), [course.folder.parent / f"all ({n}).zip" for n in (1, 2)]
    for tick, path in enumerate(zips, 1):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(site.file(0), work(course, "1000", slips=tick == 1))
        os.utime(path, (tick, tick))
        course.grade(*download(course, site), source=path)
        upload(course, site)
    before = results(course)
    with pytest.raises(ValueError, match=r"all \(1\)\.zip is older"):
        course.grade(*download(course, site), source=zips[0])
    assert results(course) == before
    os.utime(zips[0])  # the same work, downloaded afresh
    course.grade(*download(course, site), source=zips[0])
    assert upload(course, site)[0] == "80.00"


@pytest.mark.parametrize("ahead", ["grades.csv", "all.zip"])
def test_a_download_dated_in_the_future_does_not_block_later_ones(course, ahead):
    site, source = Canvas(), course.folder.parent / "all.zip"
    for slips, mark in (True, "80.00"), (False, "100.00"):
        with zipfile.ZipFile(source, "w") as archive:
            archive.writestr(site.file(0), work(course, "1000", slips))
        options = download(course, site)
        if slips:
            os.utime(course.folder.parent / ahead, (later := time.time() + 18_000, later))
        course.grade(*options, source=source)
        assert upload(course, site)[0] == mark


@pytest.mark.parametrize(("change", "is_capped"), [(1, True), (-5, False)])
def test_a_comment_says_when_an_adjustment_met_the_limit(course, change, is_capped):
    hand_in(course, site := Worksheet(), 0)
    (course.private / "adjustments.csv").write_text(f"student id,change,reason\n1000,{change},Oral")
    course.grade(*download(course, site))
    upload(course, site)
    assert ("stays between 0 and 5" in site.records[0].comment) == is_capped


def test_canvas_group_members_who_are_marked_one_by_one_are_not_passed_over(course):
    """Canvas then gives a copy of the group's notebook under each member's account."""
    site = Canvas()
    for n in (0, 1):
        hand_in(course, site, n, work(course, "1000"))
    course.grade(*download(course, site))
    (row,) = read_csv(course.private / "review.csv")
    write_csv(course.private / "review.csv", [row | {"credit to": "1001"}])
    assert "--still-current" in course.printed
    course.grade(*download(course, site), "--still-current")
    assert upload(course, site) == ["100.00", "100.00", "", ""]
