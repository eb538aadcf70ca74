"""When an earlier download may be graded with again.

A used gradebook hides whatever was uploaded or typed after it was downloaded. So it never serves
for new work, and serves for the same work only on the instructor's word.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pkcourse.assignments.results import replace_file
from pkcourse.grading.gradebook import Filled
from pkcourse.grading.ledger import Ledger
from pkcourse.grading.roster import Roster, saved_at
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
    zip_saved_at: float = 0  # of the submissions, unless they were a folder


def refuse_half_a_download(
    source: Path, files: list[Submission], roster: Roster, ledger: Ledger
) -> None:
    """One download is from an earlier round. A folder is known only by its contents."""
    if roster.system is OWN_LIST or not ledger.path.exists():
        return
    last = _read(ledger.path.with_name(RECORD))
    other_work = [found.file for found in files if found.digest not in last.work]
    if other_work and source.is_file() and saved_at(source) < last.zip_saved_at:
        raise ValueError(
            f"{source.name} is older than the submissions that you last graded, and differs from "
            f"them in {other_work[0]!r}. Marks based on it could undo a student's second attempt. "
            f"Give the newer zip, or download the submissions from {roster.system.name} again."
        )
    if source.is_file() and roster.saved_at < ledger.path.stat().st_mtime < saved_at(source):
        problem = "was saved after you last graded"
    elif other_work and roster.saved_at <= last.saved_at:
        problem = f"holds work that is new since you last graded, such as {other_work[0]!r}"
    else:
        return
    raise ValueError(
        f"{source.name} {problem}, but {roster.path.name} is from before. Marks based on it could "
        f"undo any that you have typed since. Download it from {roster.system.name} again, and "
        "give the new file as --roster."
    )


def question_used_marks(filled: Filled, roster: Roster, private: Path) -> None:
    """Refuse a column that may have changed since or, if it can undo nothing, mark it as in doubt.

    A fresh download looks just the same if nothing was uploaded, and only the instructor knows.
    """
    if roster.system is OWN_LIST:
        return
    last = _read(private / RECORD)
    is_same_file = filled.digest == last.digest and roster.saved_at <= last.saved_at
    filled.is_in_doubt = filled.digest in last.spent or (is_same_file and filled.has_upload)
    if filled.is_in_doubt and not roster.system.keeps_newer_marks:
        raise ValueError(
            f"{roster.path.name} shows the same marks as a gradebook that you have already graded "
            "with. If it is out of date, grading with it could undo newer marks, or miss some "
            "that need changing. If you have uploaded or typed a mark since you downloaded it, "
            f"download it from {roster.system.name} again. If you have not, or you have only just "
            "downloaded it, add --still-current."
        )


def note_round(
    source: Path, files: list[Submission], filled: Filled, roster: Roster, private: Path
) -> None:
    """Remember all the work that this download has been used for, and the marks that it shows."""
    if roster.system is OWN_LIST:
        return
    last = _read(private / RECORD)
    work = {found.digest for found in files}
    work |= last.work if last.saved_at == roster.saved_at else set()
    spent = (last.spent | {last.digest}) - {"", filled.digest}
    spent |= {filled.digest} if filled.has_upload or filled.is_in_doubt else set()
    zip_saved_at = saved_at(source) if source.is_file() else 0
    record = Round(roster.saved_at, work, filled.digest, spent, zip_saved_at)
    replace_file(private / RECORD, json.dumps(vars(record), default=sorted).encode())


def _read(path: Path) -> Round:
    if not path.exists():
        return Round()
    try:
        record = json.loads(path.read_bytes())
        return Round(
            float(record["saved_at"]),
            set(record["work"]),
            str(record.get("digest", "")),
            set(record.get("spent", ())),
            float(record.get("zip_saved_at", 0)),
        )
    except (ValueError, TypeError, KeyError):
        raise ValueError(
            f"{path} is damaged. Delete it, and download the gradebook again."
        ) from None
