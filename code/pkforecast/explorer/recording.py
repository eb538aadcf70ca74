"""Draw every state of an explorer with matplotlib's own SVG renderer, one part at a time."""

import re
from functools import lru_cache, partial
from io import StringIO
from itertools import zip_longest
from math import prod
from typing import Any, NamedTuple

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_svg import RendererSVG

from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.stage import Stage

MAX_STATES = 5_000
MAX_BYTES = 20_000_000
DEFINITIONS = re.compile(r"<defs>.*?</defs>", re.DOTALL)
PLACES = re.compile(r'(?<= )[dxy]="[^"]*"')
NEEDLESS = re.compile(r"(?<=\.\d)\d+| (?=[A-Za-z])|(?<=[A-Za-z]) ")


class Recording(NamedTuple):
    """A track is one place in the picture's order of drawing, with its SVG in each state."""

    size: tuple[float, float]
    definitions: str
    tracks: list[tuple[str, ...]]
    readouts: list[str]


class Parts(RendererSVG):
    """Keeps each artist's SVG apart. The glyphs, markers and clips that they share go aside."""

    draw_path_collection = RendererBase.draw_path_collection  # its ids would differ at every call

    def __init__(self, width: float, height: float, name: str) -> None:
        self.name = name
        self.text, self.parts, self.shared = StringIO(), list[str](), list[str]()
        super().__init__(width, height, self.text, image_dpi=150)
        self.text.truncate(self.text.seek(0))  # a page needs no heading, nor its style sheet

    def open_group(self, *_: Any, **__: Any) -> None:
        """Matplotlib wraps each artist in a group. Here a part ends in its place."""

    def close_group(self, *_: Any) -> None:
        text = re.sub(r'( id="|href="#|url\(#)', rf"\1{self.name}-", self.text.getvalue())
        self.text.truncate(self.text.seek(0))
        self.shared += DEFINITIONS.findall(" ".join(text.split()).replace("xlink:", ""))
        self.parts.append(_compact(DEFINITIONS.sub("", text)))


@mpl.rc_context({"svg.hashsalt": "explorer", "svg.fonttype": "path", "svg.image_inline": True})
def record(explorer: Explorer, name: str) -> Recording:
    """The picture and the read-out in every state. Ids start with `name`, to share a page."""
    count = prod(len(slider.values) for slider in explorer.sliders.values())
    if count > MAX_STATES:
        raise ValueError(
            f"These sliders have {count:,} combinations, and a web page holds at most "
            f"{MAX_STATES:,}. Give them fewer values: about 300 combinations keep a page light."
        )
    stage, states = Stage(explorer, explorer.default), explorer.states()
    for end in {states[0], states[-1]} - {explorer.default}:
        # A setting that only the default makes would linger unseen, so come at it from each end.
        (other := Stage(explorer, end)).show(explorer.default)
        stage.reusable &= other.reusable
    width, height = stage.figure.bbox.size
    renderer, frames, readouts, seen = Parts(width, height, name), [], [], dict[str, str]()
    for artist in [] if stage.touched else [*stage.axes, *stage.legends]:
        artist.draw = partial(_draw_once, artist.draw, [])  # type: ignore[method-assign]
    for state in states:
        stage.show(state)
        renderer.parts = []
        stage.figure.draw(renderer)
        frames.append([seen.setdefault(part, part) for part in renderer.parts])
        readouts.append(stage.readout)
        if sum(map(len, [*seen, *renderer.shared])) > MAX_BYTES:
            raise ValueError(
                f"At {explorer.name(state)}, the drawing passed a web page's limit of "
                f"{MAX_BYTES / 1e6:g} MB. Draw fewer points, or give the sliders fewer values."
            )
    renderer.finalize()
    renderer.close_group()
    shared = "".join(renderer.shared)
    return Recording((width, height), shared, list(zip_longest(*frames, fillvalue="")), readouts)


def _draw_once(draw: Any, kept: list[str], renderer: Parts) -> None:
    """Scenery is slow to draw, so later states repeat the SVG of the first."""
    start = len(renderer.parts)
    if not kept:
        draw(renderer)
        kept += renderer.parts[start:]
    renderer.parts[start:] = kept


@lru_cache(maxsize=4096)
def _compact(svg: str) -> str:
    """Drop comments, white space, and the digits of a place that are beyond a tenth of a point."""
    svg = re.sub(r"<!--.*?-->|xlink:|(?<=>) ", "", " ".join(svg.split()))
    return PLACES.sub(lambda found: NEEDLESS.sub("", found[0]), svg)
