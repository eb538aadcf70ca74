"""When a gradebook that has been graded with may be used again.

It hides whatever was uploaded or typed after it was downloaded, so it never serves for new work,
and serves for the same work only on the instructor's word.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pkcourse.assignments.results import replace_file
from pkcourse.grading.gradebook import Filled
from pkcourse.grading.ledger import Ledger
from pkcourse.grading.roster import Roster
from pkcourse.grading.submission import Submission
from pkcourse.grading.systems import OWN_LIST

RECORD = "round.json"


@dataclass(frozen=True)
class Round:
    """The last gradebook that was graded with, and those before it."""

    saved_at: float = float("-inf")
    work: set[str] = field(default_factory=set)  # digests of the files that it was used for
    digest: str = ""  # of its column of marks
    spent: set[str] = field(default_factory=set)  # of columns that gave an upload, or have changed


def refuse_half_a_download(
    source: Path, files: list[Submission], roster: Roster, ledger: Ledger
) -> None:
    """New submissions with the last round's gradebook. A folder is known only by its contents."""
    if roster.system is OWN_LIST or not ledger.path.exists():
        return
    if source.is_file() and roster.saved_at < ledger.path.stat().st_mtime < source.stat().st_mtime:
        problem = "was saved after you last graded"
    elif new := _new_work(files, roster, ledger.path.with_name(RECORD)):
        problem = f"holds work that is new since you last graded, such as {new[0]!r}"
    else:
        return
    raise ValueError(
        f"{source.name} {problem}, but {roster.path.name} is from before. Marks based on it could "
        f"undo any that you have typed since. Download it from {roster.system.name} again, and "
        "give the new file as --roster."
    )


def refuse_used_marks(filled: Filled, roster: Roster, private: Path) -> None:
    """An upload from a column that may have changed since. Saving the file again hides nothing.

    A fresh download looks just the same if nothing was uploaded, and only the instructor knows.
    """
    if roster.system is OWN_LIST or roster.system.keeps_newer_marks or not filled.has_upload:
        return
    last = _read(private / RECORD)
    if filled.digest in last.spent or (
        filled.digest == last.digest and roster.saved_at <= last.saved_at
    ):
        raise ValueError(
            f"{roster.path.name} shows the same marks as a gradebook that you have already graded "
            "with, so an upload based on it could undo any entered since. If you have uploaded or "
            f"typed a mark since you downloaded it, download it from {roster.system.name} again. "
            "If you have not, add --still-current for this one run."
        )


def note_round(files: list[Submission], filled: Filled, roster: Roster, private: Path) -> None:
    """Remember all the work that this download has been used for, and the marks that it shows."""
    if roster.system is OWN_LIST:
        return
    last = _read(private / RECORD)
    work = {found.digest for found in files}
    work |= last.work if last.saved_at == roster.saved_at else set()
    spent = last.spent | ({last.digest} - {"", filled.digest})
    spent |= {filled.digest} if filled.has_upload else set()
    record = Round(roster.saved_at, work, filled.digest, spent)
    replace_file(private / RECORD, json.dumps(vars(record), default=sorted).encode())


def _new_work(files: list[Submission], roster: Roster, path: Path) -> list[str]:
    last = _read(path)
    return [f.file for f in files if f.digest not in last.work and roster.saved_at <= last.saved_at]


def _read(path: Path) -> Round:
    if not path.exists():
        return Round()
    try:
        record = json.loads(path.read_bytes())
        saved_at, work = float(record["saved_at"]), set(record["work"])
        return Round(saved_at, work, str(record.get("digest", "")), set(record.get("spent", ())))
    except (ValueError, TypeError, KeyError):
        raise ValueError(
            f"{path} is damaged. Delete it, and download the gradebook again."
        ) from None
