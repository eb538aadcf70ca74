"""What each learning system writes and accepts. To add one, describe it and list it in SYSTEMS.

Every pattern is a regular expression. Those for headings match a whole `squash`ed heading.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime


@dataclass(frozen=True, kw_only=True)
class System:
    name: str

    # The download. A pattern finds some of these groups in a file's path: the sender's ``name``;
    # their ``account``, which the gradebook has too, or an ``alias``, which it has not; ``late``;
    # the ``time`` handed in; and the ``prefix`` by which feedback is matched to them.
    file_names: tuple[str, ...] = ()
    time_format: str = ""
    index_file: str = ""  # a file of the system's own, beside the students'
    feedback_file: str = ""  # its name in the zip, after the prefix; "" if no zip is accepted
    feedback_step: str = ""

    # The gradebook.
    signs: tuple[str, ...] = ()  # headings that together give it away
    account_column: str = ""
    account_in_cell: str = ".+"
    id_prefix: str = ""
    title: str = r"(?P<title>.*?)(\(.*\))?"  # a column of marks; it may have a group ``maximum``
    marks_column: str = ""  # if it is not named after the assignment
    maximum_column: str = ""
    maximum_row: str = ""
    comment_column: str = ""
    scale_column: str = ""  # its presence says that marks are words
    group_column: str = ""  # its presence says that a group hands in one file for all
    no_group: str = ""  # what that column says of those who have no group
    status_column: str = ""
    late_status: str = ""
    open_status: str = ""  # work that has not been handed in: a group ``draft`` or ``reopened``
    handed_in: str = ""  # how the status starts, or else the mark's cell, once work is handed in
    handed_in_again: str = ""  # the same, if that was after it was marked
    unlocked_column: str = ""
    locked: str = ""  # what that column says if the system would refuse a mark
    not_students: tuple[str, ...] = ()
    unmarked: str = "-?"  # a cell that wants a mark; it may show an earlier attempt's ``mark``
    hidden: str = ""  # what every cell of an anonymous column says
    new_heading: str = "{name}"
    new_column_is_scaled: bool = False  # to a maximum that the file does not state
    last_column: str = ""
    carried: str = ""  # the columns that an upload needs, besides ids, names and the marks
    tabbed_suffix: str = ".csv"  # of a text file split by tabs
    keeps_newer_marks: bool = False  # it skips a row of an upload that has changed since download
    marks_step: str = "Upload the gradebook."


OWN_LIST = System(name="your own list", marks_step="The gradebook is ready.")

MOODLE = System(
    name="Moodle",
    file_names=(r"(?P<prefix>(?P<name>[^/]*)_(?P<account>\d+)_assignsubmission_[a-z]+(_/|/|_)).+",),
    feedback_file="{name}-feedback.html",
    feedback_step='upload it with "Upload multiple feedback files in a zip".',
    signs=(r"\w+:.+\(.+\)|.+\(real\)|lastdownloadedfromthiscourse|zuletztausdiesemkursgeladen",),
    title=r"(\w+:)?(?P<title>.*?)(\((?!(percentage|letter|feedback|prozent)\))[^(]*\))?",
    new_column_is_scaled=True,
    # Every column of marks ends in brackets. The date of download lets Moodle refuse an old file.
    carried=r".*[^)]",
    marks_step="Import the gradebook, mapping only that column. This overrides the assignment's "
    "own marks, which its grading worksheet would not.",
)
MOODLE_WORKSHEET = replace(
    MOODLE,
    signs=("identifier|id", "grade|bewertung", "maximumgrade|bestwertung|scale|skala"),
    account_column="identifier|id",
    account_in_cell=r"(?<=\D)\d+$",
    marks_column="grade|bewertung",
    maximum_column="maximumgrade|bestwertung",
    comment_column="feedbackcomments|feedbackalskommentar",
    scale_column="scale|skala",
    group_column="group|gruppe",
    no_group="defaultgroup|standardgruppe",
    status_column="status",
    late_status=r" - \d[^-]* (late|zu spät)\b",
    open_status="(?P<draft>Draft|Entwurf)|(?P<reopened>Reopened|Erneut geöffnet)",
    handed_in="Submitted|Zur Bewertung abgegeben",
    handed_in_again="Submitted.* - resubmitted",
    unlocked_column="gradecanbechanged|bewertungkanngeändertwerden",
    locked="no|nein",
    carried=".*",  # all are about this assignment, and only the mark and the comment are entered
    keeps_newer_marks=True,
    marks_step='Upload the gradebook with "Upload grading worksheet", leaving the box about '
    "more recent records unticked.",
)
BLACKBOARD = System(
    name="Blackboard",
    # The assignment's name comes first, and both it and the username may hold underscores.
    file_names=(r"(?P<account>[^/]+?)_attempt_(?P<time>\d{4}(-\d\d){5})[^/]*",),
    time_format="%Y-%m-%d-%H-%M-%S",
    signs=("username", r".*\[totalpts:.*|lastaccess"),
    account_column="username",
    title=r"(?P<title>.*?)(\[totalpts:(?P<maximum>[\d.,]+)(score)?\].*|\[.*\].*)?",
    unmarked=r"-?|(Needs Grading|In Progress) ?(\((?P<mark>.*)\))?",
    handed_in="Needs Grading",
    handed_in_again=r"Needs Grading ?\(",
    carried="lastaccess|availability",
    tabbed_suffix=".xls",
    marks_step="Upload the gradebook to Blackboard.",
)
BRIGHTSPACE = System(
    name="Brightspace",
    file_names=(r"(?P<alias>\d+)-\d+ - (?P<name>[^/]+?) - (?P<time>[^/]*?\d{4}[^/]*?)(/| - ).+",),
    time_format="%b %d, %Y %I%M %p",
    index_file="index.html",
    signs=("endoflineindicator",),
    id_prefix="#",
    title=r"(?P<title>.*?)(pointsgrade(<numericmaxpoints:(?P<maximum>[\d.,]+).*|<.*)?)?",
    new_heading="{name} Points Grade <Numeric MaxPoints:{out_of:g}>",
    last_column="endoflineindicator",
    carried="endoflineindicator",
    marks_step="In Grades, choose Import, and upload the gradebook.",
)
CANVAS = System(
    name="Canvas",
    file_names=(
        r"(?P<prefix>(?P<late>LATE_)?anon_(?P<alias>[^\W_]+)_\d+_)[^/]+",
        r"(?P<prefix>(?P<name>\w*?)_(?P<late>LATE_)?(?P<account>\d+)_\d+_)[^/]+",
    ),
    # Canvas shows the file under the name of the one handed in, so it must open as a notebook.
    feedback_file="{name}-feedback.ipynb",
    feedback_step='upload it with the assignment\'s "Re-Upload Submissions".',
    signs=("id", "section", "sis.+"),
    account_column="id",
    maximum_row="pointspossible",
    not_students=("Student, Test",),
    hidden="N/A",
    carried="section|integrationid|rootaccount",
    marks_step="In Grades, choose Import, and upload the gradebook.",
)
# The first that fits is taken.
SYSTEMS = (MOODLE_WORKSHEET, BLACKBOARD, BRIGHTSPACE, CANVAS, MOODLE)


@dataclass(frozen=True)
class Sender:
    """Who uploaded a file and when, according to the name that the system gave it."""

    system: System
    name: str
    account: str
    alias: str
    prefix: str
    late: bool
    time: datetime | None

    @property
    def who(self) -> tuple[str, str, str]:
        return self.system.name, self.account or self.alias, self.name


def sender_of(path: str) -> Sender | None:
    for system in SYSTEMS:
        for pattern in system.file_names:
            if match := re.search(f"(?:^|/){pattern}$", path):
                found = match.groupdict("")
                texts = (found.get(group, "") for group in ("name", "account", "alias", "prefix"))
                name, account, alias, prefix = texts
                time = _time(found.get("time", ""), system.time_format)
                return Sender(system, name, account, alias, prefix, bool(found.get("late")), time)
    return None


def system_of(headings: list[str]) -> System:
    """The system that wrote a gradebook with these headings."""
    fitting = (s for s in SYSTEMS if all(columns_like(sign, headings) for sign in s.signs))
    return next(fitting, OWN_LIST)


def columns_like(pattern: str, headings: list[str]) -> list[int]:
    return [i for i, text in enumerate(headings) if pattern and re.fullmatch(pattern, squash(text))]


def squash(heading: str) -> str:
    """
    >>> squash("SIS User ID"), squash("E-mail:"), squash("Pts: 2.5")
    ('sisuserid', 'email', 'pts:2.5')
    """
    text = unicodedata.normalize("NFKC", heading).casefold()
    return re.sub(r"[\s_#-]|(?<!\d)\.|\.(?!\d)", "", text).rstrip(":")


def _time(text: str, time_format: str) -> datetime | None:
    try:  # 105 PM is five past one, but would be read as five past ten
        return datetime.strptime(re.sub(r" (?=\d{3} )", " 0", text), time_format) if text else None
    except ValueError:  # a date in another language
        return None
