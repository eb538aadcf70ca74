"""The sheets of an .xlsx workbook as numbered rows of strings."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from pkforecast.reading.cells import as_text

Row = tuple[int, list[str]]  # a line number, as an editor or Excel shows it, and the cells
MAX_UNPACKED_BYTES = 100_000_000
# Stands for a formula whose result is not in the file. It must not pass for an empty cell.
UNCALCULATED = "#UNCALCULATED!"
# A formula's cell with no value. One that gave "" has none either, but has the type of a string.
NO_RESULT = re.compile(rb'<(\w+:)?c (?![^>]*t="str")[^>]*>\s*<(\w+:)?f((?!v>[^<]).)*?</(\w+:)?c>')


def sheets(data: bytes, name: str, max_rows: int) -> dict[str, list[Row]]:
    """The rows of each sheet, by its title."""
    import openpyxl  # slow to import, and most files are text

    try:
        # openpyxl warns about styles and drop-down lists, which it would lose on saving.
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            too_large = sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES
            names = [] if too_large else [n for n in archive.namelist() if "worksheets/" in n]
            parts = [archive.read(part) for part in names]
            if not too_large and all(part.count(b"</row>") <= max_rows + 1 for part in parts):
                # Libraries that write formulas store 0 or nothing, and ask Excel to calculate.
                stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
                results = not (stale or any(map(NO_RESULT.search, parts)))  # or formulas, not both
                book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
                return {sheet.title: list(_rows(sheet)) for sheet in book.worksheets}
    except Exception as error:  # zipfile, the XML parser and openpyxl share no narrower class
        fix = "Open it in a spreadsheet program and save it as .xlsx or CSV."
        raise ValueError(f"{name} cannot be read as an .xlsx workbook ({error}). {fix}") from error
    limit = f"{max_rows:,} rows a sheet or {MAX_UNPACKED_BYTES / 1e6:g} MB unpacked"
    raise ValueError(f"{name} is over the limit of {limit}. Copy part of it to a new workbook.")


def _rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record the wrong size
    for line, row in enumerate(sheet.iter_rows(), 1):
        values = [UNCALCULATED if cell.data_type == "f" else cell.value for cell in row]
        while values and values[-1] is None:
            values.pop()
        yield line, [as_text(value) for value in values]
