"""The ipywidgets form, in Python and in a real JupyterLab."""

import io

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from explorer.lab import jupyterlab, run_all
from pkcourse.notebooks.refresh import refresh
from pkforecast import plot
from pkforecast.explorer import Slider
from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.live import DPI, LiveExplorer

CELL = """from pkforecast import plot
from pkforecast.explorer import Slider, explore
plot.use_style()

def draw(ax, half_life, dose):
    levels = [dose / 10 * 0.5 ** (hour / half_life) for hour in range(25)]
    ax.plot(levels)
    ax.set(xlim=(0, 24), ylim=(0, 20), xlabel="Time (h)", ylabel="Level (mg/L)")
    return f"Trough: {levels[-1]:.2f} mg/L\\n<b>text</b>"

explore(draw, alt="A falling level.", dose=Slider("Dose", [100, 200], unit="mg"),
        half_life=Slider("Half-life", [4, 8, 12], default=8, unit="h"))"""

PIXELS = """async image => {
    await image.decode();
    const canvas = document.createElement("canvas");
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas.toDataURL();
}"""


def live(draw, default):
    return LiveExplorer(Explorer(draw, {"k": Slider("k", [1, 2, 3], default)}, "A line."))


def pixels(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer.picture.value)))


@pytest.mark.parametrize(
    "extra",
    [
        lambda ax, k: (ax.set(ylim=(0, 4), title="Level"), ax.legend(), ax.text(0.5, 1, "a")),
        lambda ax, k: ax.set_title("Alert") if k == 2 else ax.legend(),
        lambda ax, k: (ax.set_ylim(0, 4), k == 2 and ax.xaxis.set_major_formatter("{x:.0%}")),
        lambda ax, k: ax.twinx().plot([k, 0]),
        lambda ax, k: ax.imshow([[0, k, 3]]),
        lambda ax, k: (ax.set_ylim(0, 4), ax.get_xticklabels()[2].set_color("rgb"[k - 1])),
        lambda ax, k: (ax.set_ylim(0, 4), ax.grid(), ax.axhspan(0, k, zorder=0)),
    ],
    ids=["fixed", "title and limits", "format", "twin", "image", "tick colour", "under the grid"],
)
def test_a_moved_figure_equals_one_drawn_afresh(extra):
    def draw(ax, k):
        ax.plot([0, 1], [0, k], label="Level")
        extra(ax, k)

    moved = live(draw, 1)
    moved.controls[0].index = 1
    moved.controls[0].index = 2
    fig, ax = plot.figure(dpi=DPI)
    plt.close(fig)
    draw(ax, 3)
    FigureCanvasAgg(fig).draw()
    assert np.array_equal(pixels(moved), np.asarray(fig.canvas.buffer_rgba()))


def test_an_error_is_shown_in_place_of_a_stale_figure():
    explorer = live(lambda ax, k: f"Ratio {1 / (2 - k)}", 1)
    explorer.controls[0].index = 1
    assert "ZeroDivisionError at k=2" in explorer.readout.value
    assert explorer.picture.layout.visibility == "hidden"
    explorer.reset.click()
    assert "Ratio 1.0" in explorer.readout.value
    assert explorer.picture.layout.visibility == "visible"


@pytest.mark.slow
def test_stored_and_then_live_in_jupyterlab(page, tmp_path):
    path = tmp_path / "decay.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(CELL)]), path)
    refresh(path)
    figure, text = nbformat.read(path, as_version=4).cells[0].outputs
    assert set(figure.data) == {"image/png", "text/plain", plot.FINGERPRINT}
    assert text.data == {"text/plain": "Trough: 1.25 mg/L\n<b>text</b>"}

    with jupyterlab(tmp_path) as open_notebook:
        open_notebook(page, path.name)
        output = page.locator(".jp-OutputArea")
        expect(output.locator(".jp-RenderedImage img")).to_be_visible(timeout=30_000)
        expect(output).to_contain_text("Trough: 1.25 mg/L")

        run_all(page)
        picture = output.locator("img.widget-image").element_handle()
        opening = picture.evaluate(PIXELS)
        # A picture that is replaced, or that changes size even for a moment, flickers.
        picture.evaluate("""image => {
            window.heights = new Set();
            new ResizeObserver(() => heights.add(image.height)).observe(image);
        }""")
        expect(output.get_by_role("img", name="A falling level.")).to_have_count(1)
        status = output.get_by_role("status")
        for slider, trough in zip(
            output.get_by_role("slider").all(), ["2.50", "5.00"], strict=True
        ):
            slider.press("ArrowRight")
            expect(status).to_have_text(f"Trough: {trough} mg/L <b>text</b>", timeout=30_000)
        expect(output).to_contain_text("12 h")
        assert picture.evaluate(PIXELS) != opening

        output.get_by_role("button", name="Reset").click()
        expect(status).to_contain_text("Trough: 1.25 mg/L", timeout=30_000)
        expect(output).to_contain_text("8 h")
        assert picture.evaluate(PIXELS) == opening
        assert picture.evaluate("image => image.isConnected && heights.size") == 1
