"""What each heading of a dosing table means, and the table taken apart into its columns."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from pkforecast.individual import covariates
from pkforecast.reading.cells import number_style
from pkforecast.reading.table import Row, Table

T = TypeVar("T")

REQUIRED = ("ID", "TIME", "AMT", "DV")
NUMERIC = ("EVID", "AMT", "MDV", "RATE", "DUR", "ADDL", "II", "SS", "CENS", "BLQ", "LLOQ", "LIMIT")
DATES = ("DATE", "DAT1", "DAT2", "DAT3")
# These tell one kind of dose or observation from another.
DRUGS = ("DRUG", "ANALYTE")
KINDS = ("CMT", "DVID", "YTYPE", "OBSID", *DRUGS, "ROUTE", "ADM", "ADMID")
DOSE = "(AMT|AMOUNT|DOSE)(MG((PER)?KG)?)?"
LEVEL = "(DV|CONC(ENTRATION)?|LEVEL|OBS(ERVATION)?|COBS|CP|Y)(MGL)?"
H = "(H|HRS?|HOURS?)?"
# Other names, less any punctuation. One counts only if no column has the name already, so the
# surest come first. CID is a header commented out for NONMEM, and XID what R makes of #ID.
ALIASES = [
    ("ID", "[CX]ID"), ("ID", "USUBJID"), ("ID", "(SUBJ(ECT)?|PAT(IENT)?)(ID)?"),
    ("TIME", f"TIME{H}|DATETIME"), ("TIME", "T|HOURS?"), ("AMT", DOSE), ("DV", LEVEL),
    ("DUR", f"(DUR|(T|DUR)INF(USION)?|INF(USION)?(T|TIME|DUR(ATION)?|LEN(GTH)?)){H}"),
    ("RATE", "(INF(USION)?)?RATE(MGHR?)?"),
    ("CENS", "(IS)?CENS(OR(ED|ING)?)?(FL(A?G)?)?"),
    ("BLQ", "(IS)?(BLQ|BQL|BLL?OQ|BELOW(L?LOQ|LIMIT))(FL(A?G)?)?"), ("LLOQ", "LOQ"),
    ("EVID", "EVENTID"), ("SS", "STEADYSTATE"), ("II", "INTERDOSEINTERVAL"),
    ("ADDL", "ADDITIONALDOSES"), ("OBSID", "OBSERVATIONID"), ("ADM", "ADMINISTRATION(ID)?"),
]  # fmt: skip
# Row numbers, and what NONMEM adds to its output tables.
BOOKKEEPING = re.compile(r"ROW|UNNAMED: 0|\.\.\.1|X|COLUMN 1|TAF?D|C?I?PRED?I?|C?I?W?RESI?|NPDE?")
FIGURES = re.compile(r"[-+.,:\deE]*\d")
HOURS, MG_L = {"h", "hr", "hrs", "hour", "hours"}, {"mg/l", "ug/ml", "μg/ml", "mcg/ml"}
UNITS = {"TIME": HOURS | {"hh:mm", "h:mm"}, "DUR": HOURS, "II": HOURS, "DV": MG_L, "LLOQ": MG_L}
UNITS |= {"AMT": {"mg", "mg/kg"}, "RATE": {"mg/h", "mg/hr"}}
DOSE_UNITS = {"MG": "mg", "KG": "mg/kg"}  # by the end of the heading
COURSE_UNITS = {"kg", "ml/min"}.union(*UNITS.values())
MISSING = {"", ".", "-", "NA", "N/A", "NAN", "<NA>", "NULL"}
EXCEL_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


def split_heading(heading: str) -> tuple[str, str]:
    """Return a heading's name and unit: ("TIME", "h") for "Time (h)"."""
    name, *unit = re.split(r"[(\[]", heading.lstrip("#@").removesuffix("=DROP"), maxsplit=1)
    return name.strip().upper(), "".join(unit).strip(" )]").casefold()


def column_name(heading: str) -> str:
    """A unit that the course does not use stays, so that WGT (g) cannot pass for a model's WGT."""
    name, unit = split_heading(heading)
    usual = not unit or unit in COURSE_UNITS or name in (*DATES, *NUMERIC, *KINDS, *REQUIRED)
    return name if usual else f"{name} ({unit.upper()})"


def squash(name: str) -> str:
    return re.sub(r"[\W_]", "", name)


def _standard(names: list[str]) -> list[str]:
    for name, alias in ALIASES:
        if name not in names:
            names = [name if re.fullmatch(alias, squash(other)) else other for other in names]
    return names


def is_header(cells: list[str]) -> bool:
    """Three of the four usual names are enough, so that a message can name the absent one."""
    names = [split_heading(cell)[0] for cell in cells]
    return len({*REQUIRED} & {*names}) >= 3 or {*REQUIRED} <= {*_standard(names)}


def is_comment(cells: list[str]) -> bool:
    if not (first := cells[0]).startswith(("#", "TABLE", "C ", "```")):
        return False
    if first[0] == "#":
        return not EXCEL_ERROR.fullmatch(first)
    return " ".join(cells).startswith("TABLE NO.") if first[0] == "T" else not any(cells[1:])


class Columns:
    """A dosing table by column, with missing values as "" and notes on what was left out."""

    def __init__(self, table: Table, ignore: Iterable[str], decimal: str | None) -> None:
        self.table, self.notes = table, list[str]()
        self.dose_unit: str | None = None
        self.unitless: list[str] = []
        self.headings: dict[str, str] = {}  # as written, where they are aliases
        self.settled: set[tuple[str, str]] = set()  # such as ("STATUS", "dose"), by `keep`
        self.ruled_out: set[tuple[str, str, int]] = set()  # the same, with each row that it skipped
        # R writes a spreadsheet's empty row as NA,NA,NA.
        rows = [row for row in table.rows if not MISSING.issuperset(map(str.upper, row[1]))]
        places = self._places({*map(split_heading, ignore)}, rows)
        if "C" in places and {row[places["C"]].upper() for _, row in rows} <= {*MISSING, "0", "C"}:
            mark = places.pop("C")
            table.comment_lines.extend(line for line, row in rows if row[mark].upper() == "C")
            rows = [row for row in rows if row[1][mark].upper() != "C"]
        if not rows:
            raise ValueError(f"{table.name} has a header but no rows to read. Add the doses.")
        self.lines = [line for line, _ in rows]
        self.text = {name: [cells[place] for _, cells in rows] for name, place in places.items()}
        distinct = (cell for column in self.text.values() for cell in set(column))
        self.style = number_style(distinct, table.separator, decimal)
        self.text = {name: self.convert(name, _tidy) for name in self.text}

    @property
    def covariates(self) -> list[str]:
        return [name for name in self.text if name not in (*REQUIRED, *NUMERIC, *KINDS)]

    def line(self, row: int) -> str:
        return f"{self.table.word} {self.lines[row]}"

    def error(self, row: int, name: str, *sentences: str) -> ValueError:
        return self.table.error(self.lines[row], self.headings.get(name, name), " ".join(sentences))

    def convert(self, name: str, parse: Callable[[str], T]) -> list[T]:
        """Parse each distinct text in a column once, and give any ValueError its place."""
        if name not in self.text:
            return [parse("")] * len(self.lines)
        texts, parsed = self.text[name], {}
        for text in dict.fromkeys(texts):
            try:
                parsed[text] = parse(text)
            except ValueError as error:
                raise self.error(texts.index(text), name, str(error)) from None
        return [parsed[text] for text in texts]

    def value(self, text: str) -> float | str:
        value = text if (number := self.style.parse(text)) is None else number
        return "" if value in covariates.MISSING else value

    def label(self, text: str) -> str:
        """One spelling for all that mean the same: 1, 1.0 and Yes, or Held and HELD."""
        value = self.value(text)
        value = covariates.TRUTH.get(text.lower(), text.casefold()) if value is text else value
        return str(value).removesuffix(".0")

    def _places(self, ignore: set[tuple[str, str]], rows: list[Row]) -> dict[str, int]:
        """Where each column is. If the first of `rows` holds the units, it is taken out."""
        table, places, left_out = self.table, dict[str, int](), []
        header = [heading or f"Column {place}" for place, heading in enumerate(table.header, 1)]
        written, units = zip(*map(split_heading, header), strict=True)
        wanted = [
            name if name in KINDS or not ignore & {(name, unit), (name, "")} else ""
            for name, unit in zip(written, units, strict=True)
        ]
        names = _standard(wanted)
        for name in REQUIRED:
            if name not in names:
                fix = "Name the columns ID, TIME (hours), AMT (dose in mg) and DV (level in mg/L)."
                problem = f"not found among {table.header[:20]}. {fix}"
                raise table.error(table.header_line, name, problem)
        first = ["" if c.upper() in MISSING else c.strip("()[]") for _, r in rows[:1] for c in r]
        if first and not first[names.index("ID")] and first[names.index("TIME")][:1].isalpha():
            units = tuple(new.casefold() or old for new, old in zip(first, units, strict=True))
            del rows[0]
        for place, (name, unit) in enumerate(zip(names, units, strict=True)):
            cells = (row[place] for _, row in rows if row[place].upper() not in MISSING)
            if not table.header[place] and not any(row[place] for _, row in rows):
                continue
            if not name or (BOOKKEEPING.fullmatch(name) and all(map(FIGURES.fullmatch, cells))):
                left_out.append(written[place])
                continue
            if name != written[place]:
                self.headings[name] = table.header[place].upper()
                self.notes.append(f"Column {written[place]} is read as {name}.")
            if unit and name in UNITS and unit not in UNITS[name]:
                fix = "Convert the values to hours, mg and mg/L, and change the heading."
                problem = f"the unit {unit!r} is not converted. {fix}"
                raise table.error(table.header_line, written[place], problem)
            if name == "AMT":
                self.dose_unit = DOSE_UNITS.get(squash(written[place] + unit.upper())[-2:])
            if not unit and written[place] in ("TIME", "T", "AMT", "AMOUNT", "DOSE"):
                self.unitless.append(name)
            if (name := column_name(f"{name} ({unit})")) in places:
                one, other = header[places[name]], header[place]
                fix = f"Add ignore={[other]} or ignore={[one]} to leave one out, or rename it."
                problem = f"appears twice, as {one!r} and {other!r}. {fix}"
                raise table.error(table.header_line, name, problem)
            places[name] = place
        self.notes += [f"Columns left out: {', '.join(left_out)}."] if left_out else []
        return places


def _tidy(text: str) -> str:
    """Missing values become "", and an accent is stored one way, or an ID could split in two."""
    if EXCEL_ERROR.fullmatch(text):
        fix = "Mend it, type the value, or save the workbook again from a spreadsheet program."
        raise ValueError(f"{text} is a formula with no result. {fix}")
    return "" if text.upper() in MISSING else unicodedata.normalize("NFC", text)
