"""Every explorer of the built book, against its notebook's own function."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from explorer import pages
from explorer.notebooks import CHAPTERS, run_notebook, with_explorers
from explorer.pages import move
from lessons import each
from pkforecast import plot
from pkforecast.explorer.off_scale import NOTE
from pkforecast.explorer.stage import Stage

LEAST = {"primer": 1, "ch": 3, "lab": 1}


def readout(box):
    return pages.readout(box).removesuffix(f"\n{NOTE}")


def tour(explorer):
    """The default, each slider alone at both ends, and three random states."""
    sizes = [len(slider.values) for slider in explorer.sliders.values()]
    default = explorer.default
    ends = [
        (*default[:i], end, *default[i + 1 :])
        for i, size in enumerate(sizes)
        for end in (0, size - 1)
    ]
    random = np.random.default_rng(3).integers(sizes, size=(3, len(sizes))).tolist()
    return list(dict.fromkeys([default, *ends, *map(tuple, random)]))


def readouts(explorer):
    """The read-out at each state of the tour, with none of the explorer's machinery."""
    fig, ax = plot.figure(panels=explorer.panels)
    plt.close(fig)
    found = {}
    for state in tour(explorer):
        pairs = zip(explorer.sliders.items(), state, strict=True)
        found[state] = explorer.draw(ax, **{name: slider.values[i] for (name, slider), i in pairs})
    return found


@pytest.mark.parametrize(("prefix", "least"), LEAST.items(), ids=[f"{prefix}*" for prefix in LEAST])
def test_each_teaching_page_has_its_explorers(site, prefix, least):
    built = [site / "chapters" / f"{path.stem}.html" for path in CHAPTERS.glob(f"{prefix}*.ipynb")]
    counts = {p.name: p.read_text(encoding="utf-8").count('class="pk-explorer"') for p in built}
    assert min(counts.values()) >= least, counts


@pytest.mark.parametrize("notebook", each(with_explorers()))
def test_the_page_says_what_python_computes(site, page, notebook):
    found = []
    run_notebook(notebook, lambda e: found.append((e, readouts(e))))
    page.goto((site / "chapters" / f"{notebook.stem}.html").as_uri())
    boxes = page.locator(".pk-explorer").all()

    for box, (explorer, expected) in zip(boxes, found, strict=True):
        where = explorer.alt[:60]
        stage = Stage(explorer, explorer.default)
        for state in expected:
            stage.show(state)
        assert stage.reusable, f"the axes or the legend change, which is slow: {where}"
        opening = expected[explorer.default]
        assert opening, f"no read-out: {where}"
        assert readout(box) == opening
        pictures = {}
        for state, text in expected.items():
            move(box, state)
            assert readout(box) == text, f"{where} at {explorer.name(state)}"
            pictures[state] = box.locator("svg").inner_html()
        assert len(set(pictures.values())) > 1, f"the figure never moves: {where}"
        box.locator("button").press("Enter")
        assert readout(box) == opening
        assert box.locator("svg").inner_html() == pictures[explorer.default]
