"""Who is in the class, read from a learning system's gradebook or the instructor's own list."""

import re
import time
import unicodedata
import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkcourse.assignments.runtime import canonical_id
from pkcourse.grading.systems import Sender, columns_like, squash, system_of
from pkforecast.reading.table import Row, Table, read_table

# Students may type any of these. The first that a row has is the id shown for it.
ID_HEADINGS = (
    "sisuserid", "orgdefinedid", "idnumber", "idnummer", "studentid", "studentidnumber",
    "studentnumber", "studentno", "matriculationnumber", "matrikelnummer", "registrationnumber",
    "candidatenumber", "userid", "sisloginid", "id", "username", "login", "netid", "emailaddress",
    "emailadresse", "email", "identifier",
)  # fmt: skip
NAME_HEADINGS = (
    "student", "studentname", "name", "fullname", "vollständigername", "firstname", "givenname",
    "forename", "vorname", "lastname", "familyname", "surname", "nachname",
)  # fmt: skip
SUMMARY_ROW = re.compile(
    r"(class|grand|overall)?(totals?|sum|count|average|mean|median|maximum|minimum)(mark|score)?s?"
    r"|standarddeviation|stdev|pointspossible"
)


@dataclass(frozen=True)
class Person:
    line: int
    id: str
    name: str
    key: str = ""  # the same in every download, even once anonymity is lifted
    group: str = ""
    late: bool = False
    state: str = ""  # "draft" or "reopened", if the system says that the work is not handed in
    comment: str = ""
    is_locked: bool = False


class Roster:
    def __init__(self, path: Path, id_column: str | None = None, sheet: str | None = None) -> None:
        self.path = path
        self._places: dict[str, int | None] = {}
        wanted = (squash(id_column),) if id_column else ID_HEADINGS
        described = (
            f"the column {id_column!r}"
            if id_column
            else 'a column such as "ID number" or "Student ID" (name another with --id-column)'
        )
        try:
            self.table = read_table(
                path, lambda cells: any(squash(c) in wanted for c in cells), described, sheet=sheet
            )
        except ValueError as error:
            raise ValueError(str(error).replace("sheet=", "--sheet ")) from None
        self.worksheet: Any = None if self.table.separator else _worksheet(path, self.table, sheet)
        self.system = system_of(self.table.header)
        self.saved_at = saved_at(path)
        self.id_columns = self._columns(wanted)
        self.naming_columns = self._columns((*wanted, *ID_HEADINGS, *NAME_HEADINGS))
        self.has_comments = self.column(self.system.comment_column) is not None
        self.has_groups = self.column(self.system.group_column) is not None
        self.maximum_row: Row | None = None
        self.people: list[Person] = []
        self._name_columns = self._columns(NAME_HEADINGS)
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        self._by_name: dict[frozenset[str], set[Person]] = defaultdict(set)
        self._by_account: dict[str, set[Person]] = defaultdict(set)
        self._by_group: dict[str, set[Person]] = defaultdict(set)
        self._titles = {self.in_heading(i, "title") for i in range(len(self.table.header))}
        self.rows = [row for row in self.table.rows if not _is_decoration(row[1])]
        for line, cells in self.rows:
            self._add(line, cells)
        if not self.people:
            raise ValueError(f"{path.name} has no students under its headings")

    def column(self, pattern: str) -> int | None:
        if pattern not in self._places:
            self._places[pattern] = next(iter(columns_like(pattern, self.table.header)), None)
        return self._places[pattern]

    def in_heading(self, column: int, part: str) -> str:
        """The ``title`` or the ``maximum`` in the heading of a column of marks."""
        match = re.fullmatch(self.system.title, squash(self.table.header[column]))
        return match.groupdict("").get(part, "") if match else ""

    def with_id(self, student_id: str) -> set[Person]:
        return self._by_id.get(canonical_id(student_id).removeprefix(self.system.id_prefix), set())

    def but_for_zeros(self, student_id: str) -> set[Person]:
        """Those whose id differs only in leading zeros, which spreadsheets drop."""
        bare = canonical_id(student_id).lstrip("0")
        return {
            p for known, found in self._by_id.items() if known.lstrip("0") == bare for p in found
        }

    def only(self, student_id: str, place: str) -> Person:
        """The student whom the instructor means by an id that was typed at ``place``."""
        people = self.with_id(student_id) or self.but_for_zeros(student_id)
        if len(people) != 1:
            raise ValueError(
                f"{place}: {student_id!r} is not the id of exactly one student in the roster. "
                "Copy the id from marks.csv."
            )
        return next(iter(people))

    def team(self, person: Person) -> list[Person]:
        """All who share this student's work and its mark, in the roster's order."""
        members = self._by_group[_letters(person.group)] if person.group else {person}
        return sorted((m for m in members if m.group == person.group), key=lambda m: m.line)

    def who_sent(self, sender: Sender | None) -> tuple[set[Person], bool]:
        """Those whom an upload's name could stand for, and whether that is certain.

        An account is certain. A name is only a clue, since a namesake may be missing from the list.
        """
        if sender is None:
            return set(), False
        by_name = self._by_name.get(_words(sender.name), set())
        by_name = {p for p in by_name if _letters(p.name) == _letters(sender.name)} or by_name
        same_system = sender.system.name == self.system.name
        if not (same_system and sender.account) or self.column(self.system.account_column) is None:
            return by_name, False
        if self.has_groups:  # the number is then the group's, which the roster does not have
            members = self._by_group.get(_letters(sender.name), set())
            groups = {member.group for member in members}
            if members:
                return members, len(groups) == 1 and all(groups)
            # A column of that name may be the instructor's own. An anonymous file gives no clue.
            return by_name & self._by_account.get(sender.account, set()), bool(self._name_columns)
        # Blackboard puts the assignment's title first, and either part may hold underscores.
        parts = canonical_id(sender.account).split("_")
        starts = range(1, len(parts)) or range(1)
        titled = [start for start in starts if squash("".join(parts[:start])) in self._titles]
        endings = ("_".join(parts[start:]) for start in titled or starts)
        people = next(filter(None, map(self._by_account.get, endings)), set())
        return people, not people or len(titled or starts) == 1

    def formula(self, line: int, column: int) -> str:
        """The formula in a workbook's cell, if it has one."""
        cell = self.worksheet and self.worksheet.cell(line, column + 1)
        return (
            str(getattr(cell.value, "text", cell.value)) if cell and cell.data_type == "f" else ""
        )

    def _columns(self, wanted: tuple[str, ...]) -> list[int]:
        headings = [squash(heading) for heading in self.table.header]
        return [i for one in wanted for i, heading in enumerate(headings) if heading == one]

    def _add(self, line: int, cells: list[str]) -> None:
        system = self.system
        if not self.maximum_row and columns_like(system.maximum_row, cells):
            self.maximum_row = line, cells
        ids = [known for i in self.id_columns if (known := self._id(line, i, cells[i]))]
        name = " ".join(cells[i] for i in self._name_columns if cells[i])
        if all(SUMMARY_ROW.fullmatch(squash(text)) for text in [*ids, name] if text):
            return  # such as "Total", or a row with neither id nor name
        if _words(name) in map(_words, system.not_students):
            return

        def cell(pattern: str) -> str:
            return "" if (column := self.column(pattern)) is None else cells[column]

        accounts = re.findall(system.account_in_cell, plain(cell(system.account_column)))
        status, group = cell(system.status_column), cell(system.group_column)
        state = re.match(system.open_status, status)
        person = Person(
            line,
            ids[0] if ids else "",
            name,
            key=canonical_id([*accounts, *ids, name][0]),
            group="" if re.fullmatch(system.no_group, squash(group)) else group,
            late=bool(status and re.search(system.late_status, status)),
            state=(state and state.lastgroup) or "",
            comment=cell(system.comment_column),
            is_locked=bool(columns_like(system.locked, [cell(system.unlocked_column)])),
        )
        self.people.append(person)
        for known in ids:
            self._by_id[canonical_id(known)].add(person)
        if name:
            self._by_name[_words(name)].add(person)
        if group:
            self._by_group[_letters(group)].add(person)
        for account in accounts:
            self._by_account[canonical_id(account)].add(person)

    def _id(self, line: int, column: int, text: str) -> str:
        """Excel shows the number 123 as 00123 under the format 00000, and that is the id."""
        if self.worksheet is not None and text.isdecimal():
            shown_as = self.worksheet.cell(line, column + 1).number_format
            if set(shown_as) == {"0"}:
                return text.zfill(len(shown_as))
        return plain(text.removeprefix(self.system.id_prefix))


def plain(student_id: str) -> str:
    """An id that a program has taken for a number, as it was.

    >>> plain("10001.0"), plain("10,001"), plain("a.0")
    ('10001', '10001', 'a.0')
    """
    if re.fullmatch(r"\d+\.0|[1-9]\d{0,2}(,\d{3})+", student_id):
        return student_id.removesuffix(".0").replace(",", "")
    return student_id


def _is_decoration(cells: list[str]) -> bool:
    """A Markdown fence, or a rule made of dashes."""
    return cells[0].startswith(("```", "~~~")) or not any(map(str.isalnum, "".join(cells)))


def _words(name: str) -> frozenset[str]:
    """A name in any order, without the punctuation that Moodle drops from file names."""
    return frozenset(map(_letters, name.replace(",", " ").split())) - {""}


def _letters(name: str) -> str:
    """
    >>> _letters("O'Lee_s pair #2")
    'oleespair2'
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def _worksheet(path: Path, table: Table, title: str | None) -> Any:
    """The sheet that the table came from, for its formats and formulas."""
    import openpyxl

    # openpyxl warns of what it would lose on saving, but it never saves this workbook.
    with path.open("rb") as file, warnings.catch_warnings(action="ignore", category=UserWarning):
        book = openpyxl.load_workbook(file)
    if title:
        return book[title]

    def headings_shared(sheet: Any) -> int:
        rows = sheet.iter_rows(table.header_line, min(table.header_line, sheet.max_row))
        return len({str(cell.value).strip() for row in rows for cell in row} & set(table.header))

    return max(book.worksheets, key=headings_shared)


def saved_at(path: Path) -> float:
    """Never later than now, or one wrong clock would make every fresh download look older."""
    return min(path.stat().st_mtime, time.time())
