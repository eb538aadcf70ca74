"""Whole terms in any order: hand in, grade, upload, edit by hand, adjust, and grade again."""

import os
import re
import zipfile
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from assignments.classroom import Student, read_csv
from assignments.conftest import Course
from grading.learning_systems import NAMES, SITES

students = st.sampled_from(range(len(NAMES)))
scores = st.sampled_from([5, 4, 3])


@pytest.fixture(scope="module")
def notebooks(originals):
    """Each student's notebook at each score."""
    made = {}
    for n in range(len(NAMES)):
        for score, slip in [(5, None), (4, 1), (3, 2)]:
            student = Student(originals / "hw1", str(1000 + n)).answer_all()
            if slip:
                student.give(slip, student.private(slip).mistakes[0])
            made[n, score] = student.run_all().text()
    return made


class Term(RuleBasedStateMachine):
    """An instructor who does as the messages say, and an account of what each student is due."""

    def __init__(self, site, course, notebooks):
        super().__init__()
        self.site, self.course, self.notebooks = site, course, notebooks
        self.roster, self.ticks = course.folder.parent / "download.csv", count(1)
        self.scores, self.penalties, self.typed_marks, self.typed_comments = {}, {}, {}, {}
        self.others = dict.fromkeys(range(len(NAMES)), "1")
        self.downloaded, self.ready, self.written = None, None, set()

    def due(self, n):
        return 20 * max(self.scores[n] - self.penalties.get(n, 0), 0)

    @initialize(first=st.dictionaries(students, scores, min_size=2), upload=st.booleans())
    def start(self, first, upload):
        for n, score in first.items():
            self.hand_in(n, score)
        self.grade(afresh=True, upload=upload)

    @rule(n=students, score=scores)
    def hand_in(self, n, score):
        path = self.course.inbox / self.site.file(n)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.notebooks[n, score], encoding="utf-8")
        for member in self.site.team(n):
            self.scores[member] = score
            self.site.hand_in(member)

    @rule(n=students, mark=st.sampled_from(["83.94", "0.01", "50.00", "70.00"]))
    def type_a_mark(self, n, mark):
        """50 and 70 are marks that an adjustment can lead to as well."""
        if (n, float(mark)) in self.written:
            return  # it might pass for our own mark; test_second_round.py has those cases
        self.site.enter(n, mark)
        self.typed_marks[n] = mark

    @precondition(lambda self: self.site.has_comments)
    @rule(n=students, below_ours=st.booleans())
    def type_a_comment(self, n, below_ours):
        self.typed_comments[n] = f'Medical note {next(self.ticks)}, "seen"; in Zoë\'s file'
        earlier = self.site.records[n].comment * below_ours
        self.site.change(n, comment=f"{earlier} {self.typed_comments[n]}".strip())

    @rule(n=students)
    def mark_other_work(self, n):
        self.others[n] = str(next(self.ticks))
        self.site.change(n, other=self.others[n])

    @rule(n=students, penalty=st.sampled_from([0, 0.5, 5]))
    def adjust(self, n, penalty):
        self.penalties[n] = penalty
        rows = [f"{1000 + n},{-p},late & <{n}>\n" for n, p in self.penalties.items() if p]
        sheet = self.course.private / "adjustments.csv"
        sheet.write_text("".join(["student id,change,reason\n", *rows]), encoding="utf-8")

    @rule(afresh=st.booleans(), upload=st.booleans())
    def grade(self, afresh, upload):
        if not afresh and self.work() - self.graded:
            with pytest.raises(ValueError, match="holds work that is new"):
                self.course.grade("--roster", self.roster, *self.site.options)
            afresh = True
        if afresh:
            self.graded = set()
            self.roster.write_bytes(self.site.download())
            os.utime(self.roster, (tick := next(self.ticks), tick))
            self.downloaded = list(self.site.records)
        try:
            self.course.grade("--roster", self.roster, *self.site.options)
        except ValueError as refusal:
            assert "--still-current" in str(refusal)
            if not self.is_current():
                return self.grade(afresh=True, upload=upload)
            self.course.grade("--roster", self.roster, *self.site.options, "--still-current")
        else:  # whatever a used gradebook gives unasked must be safe to upload
            written = self.site.read((self.course.private / self.site.file_name).read_bytes())
            assert afresh or self.site.guards_newer_records or not written
        self.graded |= self.work()
        self.allow_for_doubt(read_csv(self.course.private / "marks.csv"))
        self.ready = (self.course.private / self.site.file_name).read_bytes()
        rows = self.site.read(self.ready)
        self.written |= {(n, float(row[self.site.column])) for n, row in rows.items()}
        if afresh:
            self.check_what_was_written()
        if upload and self.can_upload():
            self.upload()

    def work(self):
        return {path.read_bytes() for path in self.course.inbox.rglob("*.ipynb")}

    def is_current(self):
        return [r.mark for r in self.downloaded] == [r.mark for r in self.site.records]

    def can_upload(self):
        """Only Moodle's worksheet can be uploaded after the column has changed underneath it."""
        return self.ready and (self.site.guards_newer_records or self.is_current())

    @precondition(can_upload)
    @rule()
    def upload(self):
        self.site.upload(self.ready)
        self.ready = None

    def is_kept(self, n):
        return n in self.typed_marks and float(self.typed_marks[n]) != self.due(n)

    def allow_for_doubt(self, marks):
        """If Moodle skipped a row whose comment was typed over, its mark may have been put back."""
        for row in marks:
            n = int(row["student_id"][-1])
            record = self.site.records[n]
            if (
                n in self.site.skipped
                and "hw1:" not in record.comment
                and "kept" in row["gradebook"]
            ):
                self.typed_marks[n] = record.mark

    def check_what_was_written(self):
        rows, printed = self.site.read(self.ready), self.course.printed
        for n, row in rows.items():
            record, mark = self.site.records[n], float(row[self.site.column])
            assert self.site.other_column not in row and mark == self.due(n)
            is_new = not record.mark or float(record.mark) != mark
            is_waiting = "Needs Grading" in self.site.row(n, record)[self.site.column]
            is_new_comment = row.get("Feedback comments", "") != record.comment
            assert is_new or is_waiting or is_new_comment
            if record.mark and is_new:
                assert re.search(rf"{re.escape(record.mark)}\)? to {mark:g}\b", printed)

        pages = [path.read_text("utf-8") for path in self.course.private.glob("feedback/*.html")]
        told = [m for page in pages for m in re.findall(r"which is ([\d.]+) out of 100", page)]
        assert sorted(map(float, told)) == sorted(
            self.due(n) for n in self.scores if not self.is_kept(n)
        )
        if (path := self.course.private / "feedback.zip").exists():
            with zipfile.ZipFile(path) as archive:
                sent = {name: archive.read(name).decode() for name in archive.namelist()}
            for n in self.scores:
                prefix = self.site.file(n).removesuffix("hw1.ipynb")
                pages = [page for name, page in sent.items() if name.startswith(prefix)]
                team = self.site.team(n)
                assert len(pages) == (not any(map(self.is_kept, team)))
                for page in pages:
                    assert re.findall(r"which is ([\d.]+) out", page) in ([], [f"{self.due(n):g}"])
                    if len(team) == 1:
                        assert ("late &" in page) == bool(self.penalties.get(n))
                    else:
                        assert "late &" not in page  # the partner would read it

    @invariant()
    def nothing_typed_is_lost(self):
        records = self.site.records
        assert {n: records[n].mark for n in self.typed_marks} == self.typed_marks
        assert all(text in records[n].comment for n, text in self.typed_comments.items())
        assert {n: record.other for n, record in enumerate(records)} == self.others

    @rule()
    def a_round_by_the_book_leaves_nothing_to_do(self):
        self.grade(afresh=True, upload=True)
        for n in self.scores.keys() - self.typed_marks.keys():
            record = self.site.records[n]
            assert float(record.mark) == self.due(n)
            if self.site.has_comments and n not in self.typed_comments:
                assert record.comment.startswith(f"hw1: {self.due(n) / 20:g} of 5 points.")
        self.grade(afresh=True, upload=False)
        assert not self.site.read(self.ready)


@pytest.mark.parametrize("terms", [5, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("site", SITES)
def test_no_typed_mark_or_comment_is_lost(site, terms, originals, notebooks, tmp_path, capsys):
    folders = (tmp_path / str(number) for number in count())
    run_state_machine_as_test(
        lambda: Term(site(), Course(originals / "hw1", next(folders), capsys), notebooks),
        settings=settings(max_examples=terms, stateful_step_count=30),
    )
