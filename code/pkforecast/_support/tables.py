"""Labelled tables of numbers that read well in a notebook, a terminal and a web page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

INDENT = "\u2800"  # a blank that tabulate does not strip, as it does spaces


@dataclass(frozen=True, repr=False)
class Table:
    """Formatted columns, as made by `table`."""

    columns: dict[str, list[str]]
    alignments: list[str]

    def drawn(self, form: str) -> str:
        sides = self.alignments if any(self.columns.values()) else None
        cells = {
            heading: [cell.lstrip(" ").rjust(len(cell), INDENT) for cell in column]
            for heading, column in self.columns.items()
        }
        drawn = tabulate(cells, "keys", form, disable_numparse=True, colalign=sides)
        return drawn.replace(INDENT, "&nbsp;" if "html" in form else " ")

    def __repr__(self) -> str:
        return self.drawn("simple")

    def _repr_html_(self) -> str:
        return self.drawn("html")


def table(columns: Mapping[str, Iterable[Any]], formats: str | Sequence[str] = ".3f") -> Table:
    """Make a table from a dictionary of heading: values.

    `formats` is one format for every number, or one for each column. Text is left as it is.

    >>> table({"CL (L/h)": [4, 6], "Level (mg/L)": [4.4933, 3.0119]}, [".0f", ".3f"])
      CL (L/h)    Level (mg/L)
    ----------  --------------
             4           4.493
             6           3.012
    """
    values = {heading: list(column) for heading, column in columns.items()}
    lengths = {heading: len(column) for heading, column in values.items()}
    if len(set(lengths.values())) != 1:
        raise ValueError(f"A table needs columns of one length, but the lengths are {lengths}.")
    formats = [formats] * len(values) if isinstance(formats, str) else formats
    if len(formats) != len(values):
        raise ValueError(f"Give one format, or one for each of the {len(values)} columns.")
    text = {
        heading: [cell if isinstance(cell, str) else format(cell, form) for cell in column]
        for (heading, column), form in zip(values.items(), formats, strict=True)
    }
    wordy = [any(isinstance(c, str) and c[:1].isalpha() for c in col) for col in values.values()]
    return Table(text, ["left" if words else "right" for words in wordy])
