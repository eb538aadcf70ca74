"""`read_patients`: gather the rows of a dosing table into one record for each patient."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NoReturn

from pkforecast.individual.patient import Patient
from pkforecast.individual.summary import cohort_text, row_list
from pkforecast.reading.columns import Columns, is_comment, is_header
from pkforecast.reading.events import EMPTY, Dosing, Event, read_events
from pkforecast.reading.shape import unclear_columns
from pkforecast.reading.table import read_table
from pkforecast.reading.timeline import Timeline
from pkforecast.reading.times import read_times

DATA = Path(__file__).parents[1] / "data"
MAX_DOSES_EACH = 10_000
MAX_DOSES = 500_000


class Patients(dict[str, Patient]):
    """A dict from ID to Patient that shows itself in a few lines."""

    def __repr__(self) -> str:
        return cohort_text(self)

    def __missing__(self, key: object) -> NoReturn:
        raise KeyError(f"No patient has the ID {key!r}. IDs are strings: {list(self)[:5]}.")


def read_patients(
    path: Any,
    *,
    keep: Mapping[str, object] | None = None,
    ignore: Iterable[str] = (),
    sheet: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
) -> Patients:
    """Read a NONMEM-style table into a dict from each ID, as a string, to its Patient.

    The table needs the columns ID, TIME (hours, or dates and times), AMT (mg) and DV (mg/L). It may
    have EVID, MDV, RATE (mg/h) or DUR (h), ADDL, II (h) and SS, with their NONMEM meanings. Other
    columns are covariates, and a value holds from its row until the next. A DV such as ``<0.5`` is
    below the assay's limit. A level listed above a dose at the same time is a trough. Anything
    faulty, ambiguous or unsupported raises a ValueError that gives its line and column.

    Parameters
    ----------
    path : str, Path, open text file or pandas.DataFrame
        Text or .xlsx. At most 20 MB, 200,000 rows, 10,000 doses a patient and 500,000 in all.
    keep : dict, optional
        Which doses or levels count, as in ``{"STATUS": "Given"}`` or ``{"DVID": [1, 2]}``.
    ignore : list of str
        Columns to leave out.
    sheet : str, optional
        Needed only if several sheets of a workbook hold a table.
    date_order : {"dmy", "mdy", "ymd", "ydm"}, optional
        Needed only if the file leaves dates such as 01/02/2024 in doubt.
    decimal : {".", ","}, optional
        Needed only if the file leaves numbers such as 1,234 in doubt.

    Examples
    --------
    >>> from pkforecast import datasets
    >>> read_patients(datasets.path("phenobarbital"))["1"].values
    array([17.3, 31. ])
    """
    if not isinstance(keep := keep or {}, Mapping):
        raise ValueError(f'keep must be a dict such as {{"DVID": 1}}, not {keep!r}.')
    wanted = "the columns ID, TIME (hours), AMT (dose in mg) and DV (level in mg/L)"
    table = read_table(path, is_header, wanted, is_comment=is_comment, sheet=sheet)
    columns = Columns(table, [ignore] if isinstance(ignore, str) else ignore, decimal)
    ids = _read_ids(columns)
    times = read_times(columns, ids, date_order)
    events = read_events(columns, ids, keep)
    values = {name: columns.convert(name, columns.value) for name in columns.covariates}
    if lines := sorted(table.comment_lines):
        columns.notes.append(f"Skipped, as comments in the file: {row_list(lines, table.word)}.")
    each = _rows_of_each(columns, ids, events)
    timelines = {who: Timeline(columns, times, events, rows) for who, rows in each.items()}
    unclear = unclear_columns(columns, [*timelines.values()])

    in_hours = times.on_clock or columns.text["TIME"][0].endswith("h")
    unitless = [name for name in columns.unitless if name != "TIME" or not in_hours]
    ours = isinstance(path, str | Path) and Path(path).parent == DATA  # their units are known
    units = columns.dose_unit, () if ours else tuple(unitless)
    patients = Patients()
    for who, timeline in timelines.items():
        histories = {name: timeline.history(name, cells) for name, cells in values.items()}
        # One value that was known by the first dose needs no hour.
        first = min(timeline.time[row] for row in timeline.given or timeline.rows)
        fixed = {n: h[min(h)] for n, h in histories.items() if len(h) == 1 and min(h) <= first}
        known = {name: fixed.get(name, past) for name, past in histories.items() if past}
        changes = {hour for name in known.keys() - fixed for hour in histories[name]}
        doses, levels, noted = timeline.doses(), timeline.levels(), timeline.notes
        for row, hour in timeline.time.items():
            if isinstance(event := events[row], str) and not (event == EMPTY and hour in changes):
                noted[event].append(row)
        found = {note: [columns.lines[row] for row in noted[note]] for note in noted}
        notes = [f"{note}: {row_list(at, table.word)}." for note, at in found.items()]
        details = notes + columns.notes, times.moment(timeline.zero), unclear, *units
        patients[who] = Patient(who, doses, levels, known, *details)
    return patients


def _read_ids(columns: Columns) -> list[str]:
    spellings: dict[str, str] = {}
    # NONMEM's output tables write patient 12 as 1.2000E+01, and pandas as 12.0.
    as_floats = all(re.fullmatch(r"\d\.\d{4,}E\+0\d|\d{1,15}\.0+", t) for t in columns.text["ID"])

    def parse(text: str) -> str:
        if not text:
            raise ValueError("is empty. Give the ID on every row.")
        if as_floats:
            text = f"{float(text):.15g}"
        if (other := spellings.setdefault(text.casefold(), text)) != text:
            raise ValueError(f"{text!r} and {other!r} may be one patient. Respell one of them.")
        return text

    return columns.convert("ID", parse)


def _rows_of_each(columns: Columns, ids: list[str], events: list[Event]) -> dict[str, list[int]]:
    """Share out the rows, counting the doses before any ADDL is written out."""
    rows, doses, total = defaultdict(list), defaultdict[str, int](int), 0
    for row, (who, event) in enumerate(zip(ids, events, strict=True)):
        rows[who].append(row)
        if isinstance(event, Dosing):
            doses[who] += 1 + event.additional
            total += 1 + event.additional
            if doses[who] > MAX_DOSES_EACH or total > MAX_DOSES:
                limit = f"{MAX_DOSES_EACH:,} doses a patient or {MAX_DOSES:,} a file"
                fix = "Use SS=1 for a long regular course, or read fewer patients at a time."
                name = "ADDL" if event.additional else "AMT"
                raise columns.error(row, name, f"passes the limit of {limit}.", fix)
    return rows
