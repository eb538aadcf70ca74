"""Grading with a gradebook that has been graded with already."""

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
    for _ in range(2):
        course.grade(*options)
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
