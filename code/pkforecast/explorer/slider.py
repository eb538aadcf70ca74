"""One control of an explorer."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np


class Slider:
    """A labelled control that steps through a list of numbers or of strings.

    Parameters
    ----------
    label : str
        What the reader is moving, such as ``"Measured level"``.
    values : iterable of numbers or of strings
        The stops, from left to right.
    default : number or string, optional
        The stop to start from and to reset to; the first, unless given.
    unit : str, optional
        Shown, and spoken by screen readers, after each value.
    """

    def __init__(
        self, label: str, values: Iterable[Any], default: Any = None, unit: str = ""
    ) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ValueError(f"A slider's first argument is its label, as text; got {label!r}.")
        if isinstance(values, str) or not np.iterable(values):
            raise ValueError(f"Slider {label!r} needs a list of values; got {values!r}.")
        self.label = label
        self.values = list(values)
        unit = unit if unit in ("", "%") else f" {unit}"
        self.texts = [_text(label, value) + unit for value in self.values]
        if len(self.values) < 2 or len(set(self.texts)) < len(self.texts):
            raise ValueError(
                f"Slider {label!r} needs two or more values that all differ "
                f"in their first six digits; got {self.texts}."
            )
        # Matching on the text lets default=0.3 find the 0.30000000000000004 of np.arange.
        start = self.texts[0] if default is None else _text(label, default) + unit
        if start not in self.texts:
            raise ValueError(
                f"The default of slider {label!r}, {start}, is not one of its values: {self.texts}."
            )
        self.start = self.texts.index(start)


def _text(label: str, value: Any) -> str:
    if isinstance(value, str | bool | np.bool_):
        return str(value)
    if isinstance(value, Real) and np.isfinite(float(value)):
        # Rounding hides the 5.6e-17 that np.arange gives for zero, and adding 0 the sign of -0.
        return f"{round(float(value), 14) + 0:g}".replace("-", "−")
    raise ValueError(f"Slider {label!r} takes finite numbers or strings; got {value!r}.")
