"""What each student gets back: a page, a line for the gradebook, and their place in one zip."""

import hashlib
import io
import re
import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pkcourse.assignments.key import Key
from pkcourse.assignments.notebook import text_notebook
from pkcourse.assignments.pages import render
from pkcourse.assignments.results import replace_file
from pkcourse.assignments.runtime import canonical_id
from pkcourse.grading.submission import Submission

# What `comment` writes after the assignment's name, when it holds no words of the instructor's.
PLAIN_COMMENT = re.compile(
    r"[\d.]+ of [\d.]+ points\.( You lost points on questions? [\d, ]+\.)? "
    r"The feedback file has each answer with its worked solution\."
)


def feedback_name(key: Key, found: Submission) -> str:
    """A file name that is safe on any system, and different for each id."""
    if found.ignored or not (student := canonical_id(found.student_id)):
        return ""
    safe = re.sub(r"[^a-z0-9@._-]", "_", student)[:60]
    if safe != student:
        safe += "-" + hashlib.sha256(student.encode()).hexdigest()[:8]
    return f"{key.name}-{safe}.html"


def comment(key: Key, found: Submission) -> str:
    """One line of text, for a gradebook that carries comments."""
    lost = [str(n) for n, a in found.marked_answers.items() if a.points != a.variant.points]
    parts = [f"{key.name}: {found.mark:g} of {key.points:g} points."]
    if found.adjustments:
        is_capped = not 0 <= round(found.adjusted, 6) <= key.points
        limit = f", but a total stays between 0 and {key.points:g}" * is_capped
        parts.append(f"That is with {' and '.join(map(str, found.adjustments))}{limit}.")
    if lost:
        parts.append(f"You lost points on question{'s' * (len(lost) > 1)} {', '.join(lost)}.")
    if found.marked_answers:
        parts.append("The feedback file has each answer with its worked solution.")
    return " ".join([*parts, *found.comment.split()])


def write_feedback(
    key: Key, results: list[Submission], kept: set[int], out_of: float, private: Path
) -> list[Submission]:
    """Write a page for each student, and a zip of the finished ones for the system to hand back.

    ``kept`` holds the roster's lines where another mark stands, which a page would contradict.
    Return the results that are in the zip.
    """

    def page(template: str, found: Submission, is_partial: bool = False) -> bytes:
        values = {"key": key, "found": found, "out_of": out_of, "is_partial": is_partial}
        return render(template, "pkcourse.grading", **values)

    # A page is named after its student, so a finished mark must not give way to a held file.
    in_order = sorted((f for f in results if f.line not in kept), key=lambda f: f.mark is not None)
    named = {name: found for found in in_order if (name := feedback_name(key, found))}
    folder = private / "feedback"
    for old in folder.glob("*.html"):
        if old.name.startswith(f"{key.name}-") and old.name not in named:
            old.unlink()
    for name, found in named.items():
        replace_file(folder / name, page("feedback.html", found))

    archive, zipped = io.BytesIO(), []
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        for entry, readers in _readers(key, results).items():
            found = readers[0]
            if any(reader.line in kept or reader.file != found.file for reader in readers):
                continue
            if entry.endswith(".ipynb"):
                markdown = page("feedback.md", found).decode()
                data = text_notebook(re.split(r"(?m)^(?=## Question )", markdown)).encode()
            elif found.group:  # all its members see it, so it holds nobody's own adjustment
                differ = any(reader.adjustments != found.adjustments for reader in readers)
                shared = () if differ else found.adjustments
                for_all = replace(found, student_id=found.group, adjustments=shared)
                data = page("feedback.html", for_all, differ)
            else:
                data = (folder / feedback_name(key, found)).read_bytes()
            bundle.writestr(entry, data)
            zipped += readers
    if zipped:
        replace_file(private / "feedback.zip", archive.getvalue())
    else:
        (private / "feedback.zip").unlink(missing_ok=True)
    return zipped


def _readers(key: Key, results: list[Submission]) -> dict[str, list[Submission]]:
    """The finished results, by the name in the zip that would reach their students."""
    readers = defaultdict(list)
    for found in results:
        sender, is_ready = found.sender, found.mark is not None and feedback_name(key, found)
        if is_ready and found.is_returnable and sender and sender.system.feedback_file:
            readers[sender.prefix + sender.system.feedback_file.format(name=key.name)].append(found)
    return readers
