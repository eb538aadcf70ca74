"""A figure that is drawn on again and again, without the cost of clearing its axes.

Most of matplotlib's time goes on *scenery*: ticks, scales, labels and the legend. A stage keeps
these, and swaps what is drawn inside the axes. Once a state asks for other scenery, every state
gets a new figure.
"""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D

from pkforecast import plot
from pkforecast.explorer import off_scale
from pkforecast.explorer.explorer import Explorer, State

# Methods of Axes whose effect outlasts a state. Repeating one with the same arguments is skipped.
LASTING = (
    "legend", "grid", "tick_params", "set_xscale", "set_yscale", "set_xticks", "set_yticks",
    "set_xticklabels", "set_yticklabels", "set_xlabel", "set_ylabel", "set_title", "set_visible",
    "set_facecolor", "set_aspect", "minorticks_on", "minorticks_off", "set_axis_off",
)  # fmt: skip
# What a legend shows of an artist.
LOOKS = "label color facecolor edgecolor alpha linestyle linewidth hatch marker markersize"


class Stage:
    """An explorer's figure and read-out, at first in `state`."""

    def __init__(self, explorer: Explorer, state: State, dpi: float = 72) -> None:
        self.explorer, self.dpi = explorer, dpi
        self._build(state)
        self.reusable, self._first = True, list[Any]()
        self.show(state)  # a second time, to learn what a repeat does to the scenery

    def show(self, state: State) -> None:
        """Bring the figure and the read-out to `state`."""
        reuse, self.reusable = self.reusable, False  # so it stays, if the function fails half-way
        if reuse:
            self._clear()
            self._draw(state)
            scenery = self._scenery()
            self._first = self._first or scenery
            self.reusable = scenery == self._first and self.figure.get_children()[1:] == self.panels
        if not self.reusable:
            self._build(state)

    def _build(self, state: State) -> None:
        self.figure, self._ax = plot.figure(panels=self.explorer.panels, dpi=self.dpi)
        plt.close(self.figure)  # or Jupyter would show it a second time
        self.canvas = FigureCanvasAgg(self.figure)
        self.panels: list[Axes] = list(np.atleast_1d(self._ax))
        self.axes = [axis for ax in self.panels for axis in (ax.xaxis, ax.yaxis)]
        self._furniture = {child for ax in self.panels for child in ax.get_children()}
        self._calls: list[Any] = []
        for ax in self.panels:
            for method in LASTING:
                setattr(ax, method, self._remembered(ax, method))
        self._draw(state)
        self.figure.draw_without_rendering()  # fit the axes round their labels, and hold them there
        self.figure.set_layout_engine("none")
        self.legends = [legend for ax in self.panels if (legend := ax.get_legend())]
        whole = [self.figure.patch, *self._furniture, *self.legends]
        self._watched = [p for a in whole for p in a.findobj() if not isinstance(p, Axis)]

    def _draw(self, state: State) -> None:
        open_figures = plt.get_fignums()
        try:
            readout = self.explorer.draw(self._ax, **self.explorer.arguments(state))
        except Exception as error:
            error.add_note(f"The explorer was drawing {self.explorer.name(state)}.")
            raise
        if plt.get_fignums() != open_figures:
            raise ValueError("Draw on the ax that the function is given: ax.plot, not plt.plot.")
        if not isinstance(readout, str | None):
            raise ValueError(
                f"The drawing function must return its read-out as text; "
                f"at {self.explorer.name(state)} it returned {readout!r}."
            )
        marks = [off_scale.arrowheads(ax) for ax in self.panels]
        for ax, points in zip(self.panels, marks, strict=True):
            ax.add_artist(Line2D(*points.T, transform=ax.transAxes, color="black", zorder=9))
        note = off_scale.NOTE * any(map(len, marks))
        self.readout = "\n".join(filter(None, [readout, note]))

    def _clear(self) -> None:
        for ax in self.panels:
            for child in set(ax.get_children()) - self._furniture - {ax.get_legend()}:
                child.remove()
            ax.containers.clear()
            ax.set_prop_cycle(None)
            ax.relim()
            ax.set_autoscale_on(True)
        self._calls = []
        for part in self._watched:
            part.stale = False

    def _scenery(self) -> list[Any]:
        """What a state asked of the axes. Matplotlib marks as stale any part that it touched."""
        self.touched = [part for part in self._watched if part.stale]
        found: list[Any] = [self._calls, self.touched]
        for axis in self.axes:
            ticks = list(axis.get_majorticklocs())
            found += [axis.get_visible(), *axis.get_view_interval(), *axis.get_minor_locator()()]
            found += [ticks, axis.get_major_formatter().format_ticks(ticks)]
        return found

    def _remembered(self, ax: Axes, method: str) -> Callable[..., Any]:
        original, results = getattr(ax, method), {}

        def call(*args: Any, **kwargs: Any) -> Any:
            entries = ax.get_legend_handles_labels()[0] if method == "legend" else []
            self._calls.append((ax, method, key := _describe([args, *kwargs.items(), entries])))
            roams = method == "legend" and kwargs.get("loc") in (None, "best", 0)
            if key not in results or roams:
                results[key] = original(*args, **kwargs)
            return results[key]

        return call


def _describe(value: Any) -> str:
    """Text that is equal for values that look alike, even if they are different objects."""
    if isinstance(value, Artist):
        value = [type(value), *(getattr(value, f"get_{name}", str)() for name in LOOKS.split())]
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return (
        f"({', '.join(map(_describe, value))})" if isinstance(value, list | tuple) else repr(value)
    )
