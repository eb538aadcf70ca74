"""The column that the marks go into, and the file that carries them there."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from pkcourse.grading import textfile
from pkcourse.grading.changes import Change, decide
from pkcourse.grading.ledger import Ledger
from pkcourse.grading.roster import Person, Roster
from pkcourse.grading.sheets import number_in
from pkcourse.grading.systems import OWN_LIST, columns_like, squash

Entries = dict[int, dict[int, float | str]]  # column -> line -> what to write there


@dataclass
class Filled:
    out_of: float
    data: bytes = b""
    notes: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    is_hidden: bool = False  # by anonymous grading
    handed_in: set[int] = field(default_factory=set)  # lines, by the system's own account
    waiting: set[int] = field(default_factory=set)  # those whose latest work has no mark there
    digest: str = ""  # of the column as it was downloaded
    is_in_doubt: bool = False  # the column may have changed since

    @property
    def has_upload(self) -> bool:
        return any(change.is_upload for change in self.changes)

    def having(self, outcome: str) -> list[Change]:
        return [change for change in self.changes if change.outcome == outcome]


@dataclass(frozen=True)
class Gradebook:
    """A roster, and how the marks are to go into it."""

    roster: Roster
    heading: str | None = None
    out_of: float | None = None
    overwrite: frozenset[Person] = frozenset()  # whose typed marks are to be replaced
    is_current: bool = False  # on the instructor's word, no mark has changed since the download

    @property
    def file_name(self) -> str:
        if self.roster.worksheet is None or self.roster.system is not OWN_LIST:
            is_tabbed = self.roster.table.separator == "\t"
            return f"gradebook{self.roster.system.tabbed_suffix if is_tabbed else '.csv'}"
        # Excel will not open a workbook with macros under the wrong ending.
        return f"gradebook.{'xlsm' if self.roster.path.suffix.lower() == '.xlsm' else 'xlsx'}"

    def scale(self, name: str, points: float) -> float:
        """What the column is out of. A wrong guess would turn full marks into a fail."""
        column, table = self._column(name), self.roster.table
        if self.roster.column(self.roster.system.scale_column) is not None:
            raise ValueError(
                f"{table.name} is for an assignment that is graded on a scale, where Moodle would "
                "skip every number. In the assignment's settings, set the grade's Type to Point, "
                "and download the worksheet again. Or leave out --roster, and choose each "
                "student's word from marks.csv."
            )
        stated = self._stated_maximum(column)
        heading = name if column is None else table.header[column]
        if stated and self.out_of not in (None, stated):
            raise ValueError(
                f"{table.name} says that {heading!r} is out of {stated:g}, not {self.out_of:g}. "
                "Leave out --out-of, or change the maximum in the gradebook."
            )
        if out_of := stated or self.out_of:
            return out_of
        if column is None and not self.roster.system.new_column_is_scaled:
            return points
        problem = (
            f"has no column called {name!r} (name yours with --column), and states no maximum"
            if column is None
            else f"does not say what {heading!r} is out of"
        )
        raise ValueError(
            f"{table.name} {problem}. Give the column's maximum, such as --out-of 100 for "
            f"percentages and Moodle's default. The {points:g} points are scaled to it."
        )

    def fill(
        self, name: str, points: float, results: Mapping[int, tuple[float, str]], ledger: Ledger
    ) -> Filled:
        """Enter each mark, out of ``points``, and its comment. The keys are the roster's lines."""
        roster, system = self.roster, self.roster.system
        column, filled = self._column(name), Filled(self.scale(name, points))
        entries: Entries = defaultdict(dict, {} if column is None else {column: {}})
        if column is None:
            heading = system.new_heading.format(name=name, out_of=filled.out_of)
            column, existing = self._add_column(heading, filled.out_of, entries), {}
            filled.notes.append(f"Added a column {heading!r}. To fill one of yours, use --column.")
            title = squash(name)
        else:
            existing, title = self._cells(column), roster.in_heading(column, "title")
            filled.notes.append(f"The column is {roster.table.header[column]!r}.")
        scaled = f", scaled from {points:g}" * (filled.out_of != points)
        filled.notes.append(f"Its marks are out of {filled.out_of:g}{scaled}.")
        if system.hidden and all(existing.get(p.line) == system.hidden for p in roster.people):
            filled.is_hidden = True
            return filled

        filled.handed_in, filled.waiting = self._handed_in(existing)
        marks = {
            line: (round(mark * filled.out_of / points, 2), comment)
            for line, (mark, comment) in results.items()
        }
        title = "worksheet" if system.marks_column else title  # in whichever language
        filled.digest = self._digest(title, existing)
        filled.changes = decide(roster, existing, marks, ledger, title, self.overwrite)
        comment_column = roster.column(system.comment_column)
        for change in filled.changes:
            if change.is_upload and change.mark is not None:
                entries[column][change.person.line] = change.mark
            if change.comment and comment_column is not None:
                entries[comment_column][change.person.line] = change.comment
        lines = [change.person.line for change in filled.changes if change.is_upload]
        filled.data = self._whole(entries) if system is OWN_LIST else self._upload(entries, lines)
        return filled

    def _digest(self, title: str, cells: Mapping[int, str]) -> str:
        """The same for the same marks, however a spreadsheet has sorted or rewritten them."""
        texts = ((person.key.lstrip("0"), cells.get(person.line)) for person in self.roster.people)
        marks = sorted(
            (who, text if (mark := number_in(text)) is None else f"{mark:g}")
            for who, text in texts
            if text
        )
        return hashlib.sha256(json.dumps([title, marks]).encode()).hexdigest()

    def _handed_in(self, marks: Mapping[int, str]) -> tuple[set[int], set[int]]:
        """The lines of those who have handed in, and of those among them who await a mark."""
        system = self.roster.system
        column = self.roster.column(system.status_column)
        status = marks if column is None else self._cells(column)

        def saying(pattern: str) -> set[int]:
            return {line for line, text in status.items() if pattern and re.match(pattern, text)}

        handed_in = saying(system.handed_in)
        unmarked = {n for n in handed_in if re.fullmatch(system.unmarked, marks.get(n, ""))}
        return handed_in, unmarked | saying(system.handed_in_again)

    def _cells(self, column: int) -> dict[int, str]:
        roster = self.roster
        return {line: roster.formula(line, column) or cells[column] for line, cells in roster.rows}

    def _column(self, name: str) -> int | None:
        roster, header = self.roster, self.roster.table.header
        if not self.heading and roster.system.marks_column:
            return roster.column(roster.system.marks_column)
        wanted = squash(self.heading or name)
        found = [i for i, heading in enumerate(header) if squash(heading) == wanted] or [
            i for i in range(len(header)) if roster.in_heading(i, "title") == wanted
        ]
        if len(found) > 1 or (self.heading and not found) or set(found) & set(roster.id_columns):
            choices = [heading for i, heading in enumerate(header) if i not in roster.id_columns]
            raise ValueError(
                f"{roster.table.name} has no single column of marks called "
                f"{self.heading or name!r}. Give --column one of {choices}."
            )
        return found[0] if found else None

    def _stated_maximum(self, column: int | None) -> float | None:
        roster, table, system = self.roster, self.roster.table, self.roster.system
        if column is None:
            return None
        beside = roster.column(system.maximum_column)
        if roster.maximum_row:
            stated = {roster.maximum_row[0]: roster.maximum_row[1][column]}
        elif beside is not None and column == roster.column(system.marks_column):
            cells, column = self._cells(beside), beside
            stated = {person.line: cells[person.line] for person in roster.people}
        else:
            stated = {table.header_line: roster.in_heading(column, "maximum")}
        maximum = None
        for line, text in stated.items():
            number = number_in(text)
            if text and (number is None or number < 0 or maximum not in (None, number)):
                if self.out_of:
                    return None
                problem = f"{text!r} cannot be the column's maximum. Mend it, or give --out-of."
                raise table.error(line, table.header[column], problem)
            maximum = number if text else maximum
        return maximum

    def _add_column(self, heading: str, out_of: float, entries: Entries) -> int:
        roster, table = self.roster, self.roster.table
        column = len(table.header)
        if roster.column(roster.system.last_column) == column - 1:
            entries[column] |= {table.header_line: table.header[-1], **self._cells(column - 1)}
            column -= 1
        entries[column] |= {table.header_line: heading, **{line: "" for line, _ in roster.rows}}
        if roster.maximum_row:
            entries[column][roster.maximum_row[0]] = out_of
        return column

    def _upload(self, entries: Entries, lines: list[int]) -> bytes:
        """Only these students and this column: a system would take any old cell for a change."""
        roster, table = self.roster, self.roster.table
        carried = columns_like(roster.system.carried, table.header)
        columns = sorted({*roster.naming_columns, *carried, *entries})
        rows = {table.header_line: table.header, **dict(roster.rows)}
        maximum = [roster.maximum_row[0]] if roster.maximum_row else []
        cells = [
            [entries[c][line] if line in entries[c] else rows[line][c] for c in columns]
            for line in (table.header_line, *maximum, *lines)
        ]
        tabs = self.file_name.endswith(".xls")
        return textfile.afresh(roster.path.read_bytes(), cells, self._decimal(), tabs)

    def _whole(self, entries: Entries) -> bytes:
        """The instructor's own list, with all else as it was."""
        roster, data = self.roster, self.roster.path.read_bytes()
        if roster.worksheet is None:
            return textfile.with_entries(data, roster.table, entries, self._decimal())
        from pkcourse.grading import workbook  # openpyxl is slow to import

        from_one = {column + 1: lines for column, lines in entries.items()}
        return workbook.with_entries(data, roster.worksheet.title, from_one)

    def _decimal(self) -> str:
        # In a file split by commas, "1,2" may be a list, but "100,00" is a number.
        comma = re.compile(r"\d+,00" if self.roster.table.separator == "," else r"\d+,\d\d?")
        cells = (cell for _, cells in self.roster.rows for cell in cells)
        return "," if any(map(comma.fullmatch, cells)) else "."
