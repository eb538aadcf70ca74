"""Bad arguments, the limits of a web page, and values off the scale."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from pkforecast.explorer import Slider, explore, recording
from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.page import static_html
from pkforecast.explorer.stage import Stage


def build(extra, default=1):
    def draw(ax, k):
        ax.plot([0, 1], [0, k], label="Level")
        ax.set(xlim=(0, 1), ylim=(0, 4))
        extra(ax, k)

    return static_html(Explorer(draw, {"k": Slider("k", [1, 2, 3], default)}, "A line."))


def test_drawing_through_pyplot_is_refused():
    plt.close("all")
    with pytest.raises(ValueError, match=r"not plt\.plot"):
        build(lambda ax, k: plt.plot([0, k]))
    plt.close("all")


def test_too_many_states_are_refused_before_any_is_drawn():
    sliders = {name: Slider(name, range(1000)) for name in "abc"}
    with pytest.raises(ValueError, match="1,000,000,000 combinations"):
        static_html(Explorer(lambda ax, a, b, c: 1 / 0, sliders, "Nothing."))


def test_too_much_data_is_refused(monkeypatch):
    monkeypatch.setattr(recording, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match=r"At k=1, .*limit of 0\.01 MB"):
        build(lambda ax, k: ax.plot(np.linspace(0, 1, 1000), np.full(1000, k), "o"))


def test_an_error_in_the_function_names_the_state():
    with pytest.raises(ZeroDivisionError, match="drawing k=3"):
        build(lambda ax, k: 1 / (k - 3))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("", [1, 2]), "label"),
        (("Dose", 5), "list of values"),
        (("Dose", "ab"), "list of values"),
        (("Dose", [1]), "two or more"),
        (("Dose", [1, 1.0]), "all differ"),
        (("Dose", [1, np.nan]), "finite"),
        (("Dose", [1, None]), "finite"),
        (("Dose", [1, 2], 3), "not one of its values"),
    ],
)
def test_bad_sliders(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Slider(*arguments)


def test_a_slider_hides_rounding_error():
    slider = Slider("Shift", np.arange(-0.3, 0.35, 0.1), default=0.3, unit="h")
    assert slider.texts == ["−0.3 h", "−0.2 h", "−0.1 h", "0 h", "0.1 h", "0.2 h", "0.3 h"]
    assert slider.start == 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"alt": " ", "k": Slider("k", [1, 2])}, "alt="),
        ({"alt": "A."}, "at least one slider"),
        ({"alt": "A.", "k": [1, 2]}, "k must be a Slider"),
        ({"alt": "A.", "k": Slider("k", [1, 2]), "panels": 0}, "panels"),
        ({"alt": "A.", "k": Slider("k", [1, 2])}, "read-out as text"),
    ],
)
def test_bad_calls(options, cause):
    with pytest.raises(ValueError, match=cause):
        explore(lambda ax, k: k, **options)


def test_a_slider_that_the_function_does_not_take_is_named():
    with pytest.raises(TypeError, match="unexpected keyword argument 'j'"):
        explore(lambda ax, k: "", alt="A.", j=Slider("j", [1, 2]))


@pytest.mark.parametrize(
    ("mark", "tip"),
    [
        (lambda ax, k: ax.plot(0.5, 3 * k, "o"), (0.5, 0.99)),
        (lambda ax, k: ax.axhline(3 * k), (0.5, 0.99)),
        (lambda ax, k: ax.axvline(1 - k), (0.01, 0.5)),
    ],
)
def test_a_value_off_the_axis_is_marked_at_its_edge_and_in_the_readout(mark, tip):
    def draw(ax, k):
        mark(ax, k)
        ax.plot([0, 1], [0, 9])  # a curve may leave the picture
        ax.set(xlim=(0, 1), ylim=(0, 4))
        return "Here"

    stage = Stage(Explorer(draw, {"k": Slider("k", [1, 2])}, "A mark."), (0,))
    assert (stage.readout, stage.panels[0].lines[-1].get_xydata().size) == ("Here", 0)
    stage.show((1,))
    assert stage.readout == "Here\nAn arrowhead marks a value off the scale."
    assert stage.panels[0].lines[-1].get_xydata()[1] == pytest.approx(tip)
