"""A text file, a workbook or a DataFrame as numbered rows of strings. Knows nothing of dosing."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from pkforecast.reading.cells import as_text
from pkforecast.reading.workbook import Row, sheets

MAX_BYTES = 20_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
HEADER_WITHIN = 100  # rows that are not empty
# A space stands for any run of blanks. It comes last, because titles contain spaces too.
SEPARATORS = (",", ";", "\t", "|", " ")
RowTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Table:
    """The rows under a header. Cells are stripped, and each row is as wide as the header."""

    name: str
    separator: str | None  # None for a workbook or a DataFrame
    header_line: int
    header: list[str]
    rows: list[Row]
    comment_lines: list[int]
    word: str = "line"  # what the rows' numbers count

    def error(self, line: int, column: str, problem: str) -> ValueError:
        row = f", {self.word} {line}" if line >= 0 else ""
        return ValueError(f"{self.name}{row}, column {column}: {problem}")


def read_table(
    source: Any,
    is_header: RowTest,
    wanted: str,
    *,
    is_comment: RowTest = lambda cells: False,
    sheet: str | None = None,
) -> Table:
    """Read the table that starts at the first row that `is_header` accepts.

    Titles above the header, empty rows and repeats of the header are dropped. `wanted` describes
    the header for messages, as in "the columns ID and TIME". Any fault raises a ValueError.
    """
    candidates: Iterable[tuple[str | None, Iterator[Row]]]
    name, word = "The DataFrame", "row"
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        candidates = [(None, _frame_rows(source))]
    elif isinstance(source, io.TextIOBase):
        name, word, text = "The text", "line", source.read().removeprefix("\ufeff")
        candidates = ((mark, _text_rows(text, mark, is_header, name)) for mark in SEPARATORS)
    elif isinstance(source, str | Path):
        name, word, data = Path(source).name, "line", _read_bytes(Path(source).expanduser())
        if data.startswith(b"PK\x03\x04"):
            candidates = [(None, _choose(sheets(data, name, MAX_ROWS), sheet, is_header, name))]
        elif sheet is not None:
            raise ValueError(f"{name} is a text file, which has no sheets. Leave out `sheet`.")
        else:
            text = _decode(data, name)
            candidates = ((mark, _text_rows(text, mark, is_header, name)) for mark in SEPARATORS)
    else:
        raise ValueError(f"Give a file's name or a pandas DataFrame, not {type(source)}.")
    for separator, rows in candidates:
        if header := _find_header(rows, is_header):
            return _filled(Table(name, separator, *header, [], [], word), rows, is_comment)
    problem = f"is empty, or has no header with {wanted} in its first {HEADER_WITHIN} {word}s"
    raise ValueError(f"{name} {problem}. Add or rename the headings, in any order or letter case.")


def _frame_rows(frame: Any) -> Iterator[Row]:
    """Rows go by the index's labels if those are numbers, and a named index is a column too."""
    frame = frame.iloc[: MAX_ROWS + 1]
    index, columns = frame.index, [*frame.items()]
    named = [name for name in index.names if name is not None and name not in frame.columns]
    columns += [(name, index.get_level_values(name)) for name in named]
    yield -1, [str(name).strip() for name, _ in columns]
    cells = []
    for _, column in columns:
        codes, distinct = column.factorize()
        texts = [as_text(cell, clock=False) for cell in distinct.array]
        cells.append([texts[code] if code >= 0 else "" for code in codes.tolist()])
    labelled = not named and index.dtype.kind in "iu" and index.is_unique
    for line, *row in zip(index if labelled else range(len(frame)), *cells, strict=True):
        yield line, row


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"{path.name} is over the limit of {MAX_BYTES / 1e6:g} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        problem = f"Cannot open {path.absolute()}: {error.strerror}."
        raise ValueError(f"{problem} Check the name and the folder.") from None


def _decode(data: bytes, name: str) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        problem = "is neither text nor an .xlsx workbook (an old .xls, or one with a password?)"
        raise ValueError(f"{name} {problem}. Save it as CSV UTF-8 or as .xlsx.")
    return text


def _split(lines: Iterable[str], separator: str, strict: bool) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _text_rows(text: str, separator: str, is_header: RowTest, name: str) -> Iterator[Row]:
    """Yield the header, if this separator gives one, and the rows below it."""
    lines, line = io.StringIO(text, newline=None), 0
    try:
        # Titles are split one at a time, so that a stray quote in one cannot swallow the header.
        filled = ((number, title) for number, title in enumerate(lines, 1) if title.strip())
        for line, title in islice(filled, HEADER_WITHIN):
            cells = next(_split([title[: 100 * MAX_COLUMNS]], separator, strict=False))
            if is_header(cells := [cell.strip() for cell in cells]):
                yield line, cells
                break
        else:
            return
        reader = _split(lines, separator, strict=True)
        first = line = line + 1
        for cells in reader:
            if first + reader.line_num > line + 1 and _holds_a_row(cells, separator):
                raise csv.Error("a quoted cell runs on into the next row")
            yield line, [cell.strip() for cell in cells]
            line = first + reader.line_num
    except csv.Error as error:
        problem = f"{name}, line {line}: cannot be split into cells ({error})."
        raise ValueError(f"{problem} Look for a quotation mark that is not closed.") from None


def _holds_a_row(cells: list[str], separator: str) -> bool:
    """Two stray quotes, such as ditto marks, would otherwise hide the rows between them."""
    later_lines = (line for cell in cells for line in cell.split("\n")[1:])
    return separator != " " and any(line.count(separator) >= len(cells) - 1 for line in later_lines)


def _find_header(rows: Iterable[Row], is_header: RowTest) -> Row | None:
    filled = (row for row in rows if any(row[1]))
    return next((row for row in islice(filled, HEADER_WITHIN) if is_header(row[1])), None)


def _choose(sheets: dict, sheet: str | None, is_header: RowTest, name: str) -> Iterator[Row]:
    """The rows of the named sheet, or else of the only one that has the header."""
    if sheet and sheet not in sheets:
        raise ValueError(f"{name} has no sheet {sheet!r}. Choose from {list(sheets)}.")
    found = [sheet] if sheet else [s for s in sheets if _find_header(sheets[s], is_header)]
    if len(found) > 1:
        fix = f"Put all the rows on one sheet; or, if one is complete, pass sheet={found[0]!r}."
        raise ValueError(f"{name} has a table on each of the sheets {found}. {fix}")
    return iter(sheets[found[0]] if found else ())


def _filled(table: Table, below: Iterator[Row], is_comment: RowTest) -> Table:
    name, separator, header, rows = table.name, table.separator, table.header, table.rows
    for line, cells in below:
        if (filled := any(cells) and cells != header) and is_comment(cells):
            table.comment_lines.append(line)
        elif filled:
            rows.append((line, cells))
        if len(rows) + len(table.comment_lines) > MAX_ROWS:
            raise ValueError(f"{name} is over the limit of {MAX_ROWS:,} rows. Split it.")

    if separator is None:
        # In a workbook nothing can shift, so cells beside the table are just unnamed columns.
        header += [""] * (max((len(cells) for _, cells in rows), default=0) - len(header))
    elif separator == " " and header[0] == "#":  # a header commented out, as NumPy writes it
        del header[0]
    elif _has_row_names(header, rows):
        header.insert(0, "")
    width = len(header)
    if width > MAX_COLUMNS or width * len(rows) > MAX_BYTES:
        limit = f"{MAX_COLUMNS:,} columns or {MAX_BYTES:,} cells"
        raise ValueError(f"{name} is over the limit of {limit}. Delete the unused columns.")
    for line, cells in rows:
        if len(cells) != width and (separator == " " or any(cells[width:])):
            fix = f"Look for a stray {separator!r} or a decimal comma, or a missing heading."
            if separator == " ":
                fix = "Write . in each empty cell, and put quotes round text with a space in it."
            raise ValueError(f"{name}, line {line}: {len(cells)} cells, {width} headings. {fix}")
        cells[width:] = [""] * (width - len(cells))
    return table


def _has_row_names(header: list[str], rows: list[Row]) -> bool:
    """R's write.table starts each row with a unique name, and gives that column no heading."""
    names = {row[0] for _, row in rows if len(row) == len(header) + 1 and row[0].isdecimal()}
    return len(names) == len(rows) > 1 and any(row[-1] for _, row in rows)
