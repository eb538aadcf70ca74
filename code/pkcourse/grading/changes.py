"""The rule for a gradebook: fill what is empty, replace what we wrote, and keep all else."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from html import escape

from pkcourse.grading.feedback import PLAIN_COMMENT
from pkcourse.grading.ledger import Ledger, Trail
from pkcourse.grading.roster import Person, Roster
from pkcourse.grading.sheets import number_in
from pkcourse.grading.systems import OWN_LIST


@dataclass(frozen=True)
class Change:
    """What becomes of one student's cell.

    ``outcome`` is "new", "replaced", "same", "kept" or, with no mark to give, "left".
    """

    person: Person
    outcome: str
    before: str
    held: float | None  # the number in that cell
    mark: float | None = None
    comment: str = ""  # the whole cell, if it is to change
    has_typed_comment: bool = False  # and none of ours, so that it stays as it is

    @property
    def is_upload(self) -> bool:
        return self.outcome in ("new", "replaced") or bool(self.comment)


def decide(
    roster: Roster,
    cells: Mapping[int, str],
    results: Mapping[int, tuple[float, str]],
    ledger: Ledger,
    column: str,
    overwrite: Collection[Person],
) -> list[Change]:
    """Set each mark and comment against what is there, both by line, and update the ledger."""
    known = ledger.columns.setdefault(f"{roster.system.name}: {column}", {})
    trails = {person: known.setdefault(person.key, Trail()) for person in roster.people}
    before = {person: cells.get(person.line, "") for person in roster.people}
    _refuse_older_download(roster, trails, before)
    arrived = (t.since for person, t in trails.items() if t.awaited == number_in(before[person]))
    uploaded, run = max(arrived, default=0), 1 + max(trail.since for trail in trails.values())
    changes = []
    for person, trail in trails.items():
        cell = before[person]
        # Blackboard shows the mark for an earlier attempt in brackets, beside "Needs Grading".
        unmarked = re.fullmatch(roster.system.unmarked, cell)
        shown = unmarked.groupdict("").get("mark", "") if unmarked else cell
        held = number_in(shown)
        is_ours = trail.owns(held, person.comment, cell == trail.seen, uploaded)
        if unmarked and not (trail.seen_at or ledger.is_lost):
            is_ours = True  # it is from before our time, and the system asks for a new mark
        trail.observe(cell, held if is_ours else None, roster.saved_at)

        if person.line not in results:
            changes += [Change(person, "left", cell, held)] * (is_ours and not unmarked)
            continue
        mark, text = results[person.line]
        may_replace = not shown or is_ours or (person in overwrite and not cell.startswith("="))
        if held == mark:
            outcome, trail.since = "new" if unmarked else "same", 0
        elif may_replace and not person.is_locked:
            outcome = "replaced" if shown else "new"
            trail.wrote(mark, run)
        else:
            changes.append(Change(person, "kept", cell, held, mark))
            continue
        comment = _renewed(person.comment, trail, text) if roster.has_comments else ""
        if comment:  # it goes up as HTML, and may come back as plain text
            trail.comments |= dict.fromkeys([text, escape(text, quote=False)], mark)
        is_typed = bool(person.comment) and not (comment or trail.our_part(person.comment))
        changes.append(Change(person, outcome, cell, held, mark, comment, is_typed))
    return changes


def _renewed(cell: str, trail: Trail, text: str) -> str:
    """A comment with our part of it renewed and all else kept, or "" if it needs no change."""
    html, ours = escape(text, quote=False), trail.our_part(cell)
    if not ours and text not in cell and (plain := PLAIN_COMMENT.search(cell)):
        ours = f"{text.partition(': ')[0]}: {plain[0]}"
    if not cell:
        return html
    return cell.replace(ours, html, 1) if ours not in ("", text, html) and ours in cell else ""


def _refuse_older_download(
    roster: Roster, trails: Mapping[Person, Trail], cells: Mapping[Person, str]
) -> None:
    for person, trail in trails.items() if roster.system is not OWN_LIST else ():
        if trail.seen_at > roster.saved_at and trail.seen != cells[person]:
            raise ValueError(
                f"{roster.path.name} is older than a download that you have already graded with, "
                f"in which {person.id} had {trail.seen or 'no mark'}. Marks based on it could undo "
                f"newer ones. Download it from {roster.system.name} again."
            )
