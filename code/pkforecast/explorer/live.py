"""The explorer in Jupyter: ipywidgets that call the drawing function as a slider moves."""

from html import escape
from io import BytesIO
from typing import Any

import ipywidgets as widgets

from pkforecast import plot
from pkforecast._support.front_end import show_widget
from pkforecast._support.snapshot import CSS_PIXELS_PER_INCH
from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.stage import Stage

DPI = 150


class LiveExplorer:
    """The picture, controls and read-out, kept in step."""

    def __init__(self, explorer: Explorer) -> None:
        self.explorer, self.stage = explorer, Stage(explorer, explorer.default, DPI)
        # A tall figure is shown smaller, so that it and its controls fit on a laptop's screen.
        inches = self.stage.figure.get_figwidth() * (1 if explorer.panels == 1 else 0.8)
        size = {"width": f"{inches * CSS_PIXELS_PER_INCH:.0f}px", "max_width": "100%"}
        # Changing an Image's bytes keeps its element in place, where an Output would flicker.
        self.picture = widgets.Image(layout=size)
        self.readout = widgets.HTML()
        self.controls = [
            widgets.SelectionSlider(
                options=slider.texts, index=slider.start, readout=False, layout={"width": "auto"}
            )
            for slider in explorer.sliders.values()
        ]
        # A slider's own label and value have fixed widths, and would clip longer words.
        self.labels = [widgets.HTML() for _ in self.controls]
        self.reset = widgets.Button(description="Reset")
        self.reset.on_click(self._reset)
        for control in self.controls:
            control.observe(self._move, "index")
        self._paint()

    def display(self) -> None:
        """Show the widgets; a notebook saved without them keeps the figure and the read-out."""
        data, metadata = plot.bundle(self.stage.figure, self.explorer.alt)
        picture = (
            f'<img src="data:image/png;base64,{data["image/png"]}" '
            f'width="{metadata["image/png"]["width"]}" alt="{escape(self.explorer.alt)}">'
        )
        spare = f"{picture}\n\n*Choose Run All to bring back the sliders.*"
        show_widget(self._arrange(), data, spare, metadata)
        # A front end shows one form of each output, so the stored text needs an output of its
        # own. While the widgets are alive, an empty one hides it.
        if readout := self.stage.readout:
            spare = f"<pre>{escape(readout)}</pre>"
            show_widget(widgets.Box(), {"text/plain": readout}, spare)

    def _arrange(self) -> widgets.Box:
        """The controls go beside the picture where there is room, and otherwise below it."""
        # The Image widget has no alt text, so screen readers get it from an element of its own.
        alt = f'<div role="img" aria-label="{escape(self.explorer.alt)}"></div>'
        rows = [widgets.HTML(alt, layout={"height": "1px"})]
        for label, control in zip(self.labels, self.controls, strict=True):
            rows += [label, control]
        side = widgets.VBox(
            [*rows, self.readout, self.reset],
            layout={"flex": "1 1 260px", "max_width": "600px", "padding": "0 10px"},
        )
        return widgets.Box(
            [self.picture, side], layout={"flex_flow": "row wrap", "align_items": "flex-start"}
        )

    def _move(self, _event: Any = None) -> None:
        state = tuple(control.index for control in self.controls)
        try:
            self.stage.show(state)
            self._paint()
        except Exception as error:
            # Jupyter hides a callback's error in its log, which would leave a stale figure.
            self.picture.layout.visibility = "hidden"
            self._say(f"{type(error).__name__} at {self.explorer.name(state)}: {error}")

    def _reset(self, _button: Any) -> None:
        for control, position in zip(self.controls, self.explorer.default, strict=True):
            control.index = position

    def _paint(self) -> None:
        self.stage.canvas.print_png(png := BytesIO(), pil_kwargs={"compress_level": 1})
        self.picture.value = png.getvalue()
        self.picture.layout.visibility = "visible"
        self._say(self.stage.readout)

    def _say(self, text: str) -> None:
        """Update the words: each slider's value, and the read-out."""
        style = "white-space: pre-wrap; line-height: 1.6; font-variant-numeric: tabular-nums"
        sliders = self.explorer.sliders.values()
        for label, slider, control in zip(self.labels, sliders, self.controls, strict=True):
            label.value = f"{escape(slider.label)}: <b>{escape(control.value)}</b>"
        self.readout.value = f'<div role="status" style="{style}">{escape(text)}</div>'
