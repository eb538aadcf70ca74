"""What grading prints: how the class did, what was written, and what to do next."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pkcourse.assignments.key import Key
from pkcourse.assignments.notebook import counted
from pkcourse.grading.gradebook import Filled
from pkcourse.grading.roster import Person, Roster
from pkcourse.grading.sheets import Sheet, one_line
from pkcourse.grading.submission import Submission
from pkcourse.grading.systems import OWN_LIST, System

MAX_LISTED = 10  # in the terminal; the files list everything
RUNNING_AGAIN = (
    "For that run, download the gradebook again if you have uploaded or typed any mark by then, "
    "and add --still-current if you have not."
)
NOTHING_TO_MARK = {
    "reopened": "Reopened, with no new attempt yet",
    "draft": "Only a draft, which is not marked",
    "": "No submission",
}


def outcome(key: Key, submissions: list[Submission], review: Sheet, written: Sheet) -> list[str]:
    tally = Counter(found.status for found in submissions)
    counts = ", ".join(f"{status}: {count}" for status, count in tally.most_common())
    lines = [f"{key.name}: {len(submissions)} handed in ({counts})."]
    held = [found for found in submissions if found.reasons]
    lines += [f"Needs review, with the mark left blank ({review.path}):"] * bool(held)
    for found in held[:MAX_LISTED]:
        lines += [f"  {one_line(found.file)}", *(f"    {one_line(r)}" for r in found.reasons[:3])]
        lines += [f"    and {len(found.reasons) - 3} more"] * (len(found.reasons) > 3)
    lines += _rest(held)
    answers = [list(found.marked_answers.values()) for found in submissions]
    if waiting := sum(answer.status == "to mark" for own in answers for answer in own):
        lines.append(
            f"Written answers to mark: {waiting} ({written.path}). "
            "Until then, those students' totals stay blank."
        )
    lines += listing(
        "Given 0, having run the notebook but answered nothing",
        [
            found.student_id
            for found, own in zip(submissions, answers, strict=True)
            if own and all(answer.status == "unanswered" for answer in own)
        ],
    )
    for sheet in (review, written):
        if sheet.changed:
            lines.append(f"CHANGED since you marked them: {sheet.changed} in {sheet.path.name}.")
        elif sheet.unused:
            rows = counted(len(sheet.unused), "row")
            lines.append(f"Not used: {rows} that you filled in, at the foot of {sheet.path.name}.")
        lines += _saved_as_workbook(sheet.path)
    return lines


def students(
    results: list[Submission], kept: set[int], not_applied: list[str], sheet: Path
) -> list[str]:
    """Those who were late or were given an adjustment. A kept mark may hold a penalty already."""
    adjusted = [
        f"{_who(f)}, {f.earned:g} to {f.mark:g}: {' and '.join(map(str, f.adjustments))}"
        for f in results
        if f.adjustments
    ]
    late = [
        _who(f) for f in results if f.late and not (f.adjustments or f.ignored or f.line in kept)
    ]
    lines = listing(f"Late, with no penalty taken (enter any in {sheet.name})", late)
    lines += listing("Adjusted", adjusted)
    lines += listing("NOT adjusted, having no finished mark", not_applied, limit=None)
    return lines + _saved_as_workbook(sheet)


def without_work(missing: list[Person], absent: list[Person]) -> list[str]:
    """Those with nothing to mark. The ``absent`` among them have handed in, says the system."""
    heading = "Handed in, according to the gradebook, but NOT found among the submissions"
    lines = listing(heading, [_who(person) for person in absent], limit=None)
    others = [person for person in missing if person not in absent]
    for state, heading in NOTHING_TO_MARK.items():
        lines += listing(heading, [_who(p) for p in others if p.state == state])
    return lines


def changed(filled: Filled, results: list[Submission], points: float) -> list[str]:
    """Every mark already in the gradebook that differs from the one worked out now."""
    replaced = [
        f"{_who(c.person)}: {c.before} to {c.mark:g}"
        + " (check that your comment there still fits)" * c.has_typed_comment
        for c in filled.having("replaced")
    ]
    left = [f"{_who(c.person)}: {c.before}" for c in filled.having("left")]
    marks, kept = {found.line: found.adjusted for found in results}, []
    for change in filled.having("kept"):
        why = ""
        if change.person.is_locked:
            why = " (the mark is locked or overridden there, so lift that first)"
        elif change.held is not None:
            gap = _gap(change.held, marks[change.person.line], filled.out_of / points)
            why = f" (an adjustment of {gap:+g} would agree)"
        is_newer = change.held is not None and change.person.line in filled.waiting
        work = "the work handed in SINCE" if is_newer else "the work"
        there = f"{_who(change.person)}: {change.before or 'no mark'}"
        kept.append(f"{there}, but {work} gets {change.mark:g}{why}")
    # An old download of the submissions would pass for a second attempt that is no better.
    unmoved = [
        f"{_who(c.person)}: {c.mark:g}"
        for c in filled.changes
        if c.mark is not None and c.held == c.mark and c.person.line in filled.waiting
    ]
    again = "Handed in again, for the same mark (check that you downloaded the new work)"
    return [
        *listing("Marks replaced in the gradebook", replaced, limit=None),
        *listing(again, unmoved, limit=None),
        *listing("Marks kept in the gradebook, with feedback held back", kept, limit=None),
        *listing("Earlier marks left in the gradebook, with no finished work here", left),
    ]


def _gap(typed: float, points: float, scale: float) -> float:
    """The roundest change in points that leads to a typed mark.

    >>> _gap(95, 29, 100 / 33)
    2.35
    """
    gaps = [round(typed / scale - points, decimals) for decimals in range(7)]
    return next((gap for gap in gaps if round((points + gap) * scale, 2) == typed), gaps[-1])


def gradebook(filled: Filled, path: Path) -> list[str]:
    names = {"new": "new", "replaced": "replaced", "same": "already there", "kept": "kept"}
    counts = [f"{name}: {n}" for word, name in names.items() if (n := len(filled.having(word)))]
    heading = f"Gradebook: {path} ({', '.join(counts) or 'no marks yet'})"
    return [heading, *(f"  {one_line(note)}" for note in filled.notes)]


def next_steps(
    submissions: list[Submission],
    roster: Roster | None,
    filled: Filled | None,
    zipped: list[Submission],
    absent: list[Person],
) -> list[str]:
    statuses = {answer.status for found in submissions for answer in found.marked_answers.values()}
    sheets = ["review.csv"] * any(found.reasons for found in submissions)
    sheets += ["written.csv"] * ("to mark" in statuses)
    steps = []
    if sheets:
        steps.append(f"Fill in {' and '.join(sheets)}, save as CSV, and run this command again.")
    if not (roster and filled):
        steps.append("Add --roster to have your gradebook filled.")
    elif filled.is_hidden:
        steps.append(
            f"NO mark could be entered: {roster.system.name} hides the column while grading is "
            "anonymous. Lift the anonymity by posting the assignment's grades, download the "
            "submissions and the gradebook again, and run this command on those."
        )
    else:
        steps += _gradebook_steps(roster.system, filled, absent, is_finished=not sheets)
    if not sheets and not (filled and filled.is_hidden):
        when = "feedback.zip holds worked solutions. Once all late work is in,"
        steps += [f"{when} {f.sender.system.feedback_step}" for f in zipped[:1] if f.sender]
    lines = [line for step in steps for line in textwrap.wrap(step, 76, break_on_hyphens=False)]
    return [f"{'Next:' * (not i):11}{line}" for i, line in enumerate(lines)]


def _gradebook_steps(
    system: System, filled: Filled, absent: list[Person], is_finished: bool
) -> list[str]:
    steps = []
    is_checked = not (system is OWN_LIST or system.keeps_newer_marks)
    if is_checked and not is_finished:
        steps.append(RUNNING_AGAIN)
    if waiting := sum(person.line in filled.waiting for person in absent):
        steps.append(
            f"Work from {counted(waiting, 'student')} was handed in but not found, and has NO "
            "mark. Download the submissions again and grade with those, or mark it by hand."
        )
    if kept := filled.having("kept"):
        steps.append(
            f"Decide about the {counted(len(kept), 'mark')} NOT entered: the gradebook holds "
            "something else there, and this command replaces only what it is known to have "
            "written. To let a kept number stand and release its feedback, add a row to "
            "adjustments.csv with the adjustment shown and your reason. To replace it, add "
            "--overwrite and the student's id on each run until you have uploaded."
        )
        steps += [RUNNING_AGAIN] * (is_checked and is_finished)
    if is_finished and not steps:
        steps.append("Every submission has been dealt with.")
    if is_finished:
        step = system.marks_step if filled.has_upload else "The gradebook needs no change."
        if filled.is_in_doubt:
            step = (
                "If you have uploaded or typed a mark since you downloaded this worksheet, "
                f"download it again and grade with that. If you have not, go on. {step}"
            )
        steps.append(step)
    return steps


def _who(student: Submission | Person) -> str:
    student_id = student.id if isinstance(student, Person) else student.student_id
    return f"{student_id} {student.name}".strip()


def _saved_as_workbook(sheet: Path) -> list[str]:
    workbook = sheet.with_suffix(".xlsx")
    return [f"Marks in {workbook.name} are NOT read. Save it as {sheet.name}."] * workbook.exists()


def listing(heading: str, items: Sequence[str], limit: int | None = MAX_LISTED) -> list[str]:
    lines = [f"{heading}:", *(f"  {one_line(item)}" for item in items[:limit])]
    return lines + (_rest(items) if limit else []) if items else []


def _rest(items: Sequence[object]) -> list[str]:
    return [f"  and {len(items) - MAX_LISTED} more (see marks.csv)"] * (len(items) > MAX_LISTED)
