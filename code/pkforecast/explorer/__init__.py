"""Figures with sliders: live in Jupyter, and on the website without a kernel."""

from collections.abc import Callable

from IPython.display import display

from pkforecast._support.front_end import building_site
from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.live import LiveExplorer
from pkforecast.explorer.page import static_html
from pkforecast.explorer.slider import Slider

__all__ = ["Slider", "explore"]


def explore(
    draw: Callable[..., str | None], *, alt: str, panels: int = 1, **sliders: Slider
) -> None:
    """Show a figure that is redrawn as its sliders move.

    Parameters
    ----------
    draw : function
        Called as ``draw(ax, **values)``, with one value for each slider. It draws on `ax` with
        ordinary matplotlib, and returns the read-out: a few lines of plain text.
    alt : str
        What the figure shows, for a reader who cannot see it.
    panels : int, optional
        The number of stacked axes. With more than one, `ax` is an array of them.
    **sliders : Slider
        The controls, named after the arguments of `draw`. A website holds 5,000 combinations.

    Examples
    --------
    A notebook shows a figure, a slider and a read-out. The last line here gives only the read-out.

    >>> import numpy as np
    >>> def draw(ax, half_life):
    ...     hours = np.linspace(0, 24, 100)
    ...     ax.plot(hours, 10 * 0.5 ** (hours / half_life))
    ...     ax.set(xlim=(0, 24), ylim=(0, 10), xlabel="Time (h)", ylabel="Level (mg/L)")
    ...     return f"Level at 24 h: {10 * 0.5 ** (24 / half_life):.2f} mg/L"
    >>> half_life = Slider("Half-life", [4, 6, 8, 12], default=8, unit="h")
    >>> explore(draw, alt="A falling level.", half_life=half_life)  # doctest: +ELLIPSIS
    {...Level at 24 h: 1.25 mg/L...}
    """
    explorer = Explorer(draw, sliders, alt, panels)
    if building_site():
        display({"text/html": static_html(explorer), "text/plain": alt}, raw=True)
    else:
        LiveExplorer(explorer).display()
