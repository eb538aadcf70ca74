"""When a gradebook that has been graded with may be used again.

It hides whatever was uploaded or typed after it was downloaded, so it never serves for new work.
"""

import json
from pathlib import Path

from pkcourse.assignments.results import replace_file
from pkcourse.grading.ledger import Ledger
from pkcourse.grading.roster import Roster
from pkcourse.grading.submission import Submission
from pkcourse.grading.systems import OWN_LIST

RECORD = "round.json"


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


def note_round(files: list[Submission], roster: Roster, private: Path) -> None:
    """Remember all the work that this download has been used for."""
    if roster.system is not OWN_LIST:
        saved_at, work = _read(private / RECORD)
        work = {found.digest for found in files} | (work if saved_at == roster.saved_at else set())
        record = {"saved_at": roster.saved_at, "work": sorted(work)}
        replace_file(private / RECORD, json.dumps(record).encode())


def _new_work(files: list[Submission], roster: Roster, path: Path) -> list[str]:
    saved_at, work = _read(path)
    return [f.file for f in files if f.digest not in work] if roster.saved_at <= saved_at else []


def _read(path: Path) -> tuple[float, set[str]]:
    if not path.exists():
        return float("-inf"), set()
    try:
        record = json.loads(path.read_bytes())
        return float(record["saved_at"]), set(record["work"])
    except (ValueError, TypeError, KeyError):
        raise ValueError(
            f"{path} is damaged. Delete it, and download the gradebook again."
        ) from None
