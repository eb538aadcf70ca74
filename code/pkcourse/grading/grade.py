"""Grade a class: from the files handed in to marks, feedback, a report and the gradebook."""

from datetime import datetime
from pathlib import Path

from pkcourse.assignments.key import Key, load_key, private_folder
from pkcourse.assignments.results import replace_file, replace_result
from pkcourse.grading import summary
from pkcourse.grading.adjustments import adjust, start_sheet
from pkcourse.grading.attempts import choose_attempts
from pkcourse.grading.changes import Change
from pkcourse.grading.feedback import comment, feedback_name, write_feedback
from pkcourse.grading.gradebook import Gradebook
from pkcourse.grading.ledger import Ledger
from pkcourse.grading.report import class_report
from pkcourse.grading.reuse import note_round, question_used_marks, refuse_half_a_download
from pkcourse.grading.roster import Person
from pkcourse.grading.settle import (
    REVIEW_COLUMNS,
    WRITTEN_COLUMNS,
    each_student,
    note_unsubmitted,
    settle_answers,
    settle_files,
)
from pkcourse.grading.sheets import Sheet, as_text, csv_bytes
from pkcourse.grading.submission import Submission, read_submission
from pkcourse.grading.uploads import uploads


def grade(
    folder: Path, source: Path, gradebook: Gradebook | None = None, due: datetime | None = None
) -> list[str]:
    """Write the results into the assignment's private folder, and return a summary to print."""
    key, private = load_key(folder), private_folder(folder)
    roster = gradebook.roster if gradebook else None
    out_of = gradebook.scale(key.name, key.points) if gradebook else key.points
    files = [read_submission(key, file) for file in uploads(source, private)]
    if roster:
        note_unsubmitted(files, roster)

    # The sheets are read after the slow part, so that marks saved in the meantime count.
    review = Sheet(private / "review.csv", REVIEW_COLUMNS)
    written = Sheet(private / "written.csv", WRITTEN_COLUMNS)
    submissions, extras = choose_attempts(files, review)
    notes = _flag_late(submissions, due)
    settle_files(key, submissions, roster, review)
    settle_answers(key, submissions, review, written)
    results, adjustments = each_student(submissions, roster), private / "adjustments.csv"
    not_applied = adjust(adjustments, results, roster, key.points)
    heard_from = {found.line for found in results if not found.ignored}
    missing = [p for p in roster.people if p.line not in heard_from] if roster else []
    marks = {f.line: (f.mark, comment(key, f)) for f in results if f.line and f.mark is not None}
    ledger = Ledger(private)
    if roster:
        refuse_half_a_download(source, files, roster, ledger)
    filled = gradebook.fill(key.name, key.points, marks, ledger) if gradebook else None
    if gradebook and filled and not gradebook.is_current:
        question_used_marks(filled, gradebook.roster, private)
    changes = filled.changes if filled else []
    kept = {change.person.line for change in changes if change.outcome == "kept"}
    handed_in = filled.handed_in - {found.line for found in results} if filled else set()
    absent = [person for person in missing if person.line in handed_in]

    # Nothing is written until every check above has passed.
    review.save()
    written.save()
    start_sheet(adjustments)
    notes += replace_result(private / "marks.csv", _marks_csv(key, results, missing, changes, kept))
    zipped = write_feedback(key, results, kept, out_of, private)
    replace_file(private / "report.html", class_report(key, submissions, results, missing, extras))

    lines = summary.outcome(key, submissions, review, written)
    lines += summary.students(results, kept, not_applied, adjustments)
    lines += summary.without_work(missing, absent)
    lines += summary.changed(filled, results, key.points) if filled else []
    lines += [f"Marks:     {private / 'marks.csv'}", f"Report:    {private / 'report.html'}"]
    finished = sum(found.mark is not None for found in results)
    share = f"only {len(zipped)} of " * (len(zipped) < finished)
    in_zip = f", and feedback.zip for {share}the {finished} finished" * bool(zipped)
    lines.append(f"Feedback:  {private / 'feedback'}{in_zip}")
    if gradebook and filled and not filled.is_hidden:
        ledger.save()
        note_round(source, files, filled, gradebook.roster, private)
        notes += replace_result(private / gradebook.file_name, filled.data)
        lines += summary.gradebook(filled, private / gradebook.file_name)
    elif any(private.glob("gradebook.*")):
        notes.append(
            "The gradebook from an earlier run was NOT updated, and the feedback was NOT checked "
            "against the marks in your gradebook. Upload neither."
        )
    return [*lines, *notes, *summary.next_steps(submissions, roster, filled, zipped, absent)]


def _flag_late(submissions: list[Submission], due: datetime | None) -> list[str]:
    """Flag the files whose names say that they are late, and return any note on the rest."""
    times = [found.sender.time if found.sender else None for found in submissions]
    for found, time in zip(submissions, times, strict=True):
        found.late = bool((found.sender and found.sender.late) or (due and time and time > due))
    if due and not all(times):
        return [f"--due was NOT applied to {times.count(None)} whose file names hold no time."]
    return ['To flag late work, give the deadline: --due "YYYY-MM-DD HH:MM".'] * (
        any(times) and not due
    )


def _marks_csv(
    key: Key,
    results: list[Submission],
    missing: list[Person],
    changes: list[Change],
    kept: set[int],
) -> bytes:
    columns = ["student_id", "name", "mark", "out_of", "status", "late", "reason", "so_far"]
    columns += [*(f"q{number}" for number in key.questions), "typed_id", "file", "feedback"]
    columns += ["adjustment", "gradebook"]
    differences: dict[int | None, str] = {
        c.person.line: f"{c.outcome} {c.before}"
        for c in changes
        if c.outcome in ("kept", "replaced", "left")
    }
    rows: list[dict[str, object]] = [
        {
            "student_id": found.student_id,
            "name": found.name,
            "mark": found.mark,
            "out_of": key.points,
            "status": found.status,
            "late": "late" * found.late,
            "reason": " ".join(found.reasons) or _gaps(found),
            "so_far": found.so_far if found.marked_answers else None,
            **{f"q{number}": answer.points for number, answer in found.marked_answers.items()},
            "typed_id": found.typed_id,
            "file": found.file,
            "feedback": feedback_name(key, found) * (found.line not in kept),
            "adjustment": "; ".join(f"{a.reason}: {a.points:+g}" for a in found.adjustments),
            "gradebook": differences.get(found.line),
        }
        for found in sorted(results, key=lambda found: found.student_id.casefold())
    ]
    rows += [
        {
            "student_id": person.id,
            "name": person.name,
            "out_of": key.points,
            "status": person.state or "missing",
            "gradebook": differences.get(person.line),
        }
        for person in missing
    ]
    return csv_bytes(columns, ({k: as_text(v) for k, v in row.items()} for row in rows))


def _gaps(found: Submission) -> str:
    numbers = [str(n) for n, a in found.marked_answers.items() if a.status == "unanswered"]
    return f"unanswered: {', '.join(numbers)}" if numbers else ""
