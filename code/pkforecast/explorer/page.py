"""The explorer on the website: one SVG, plain controls, and the data that explorer.js swaps in."""

import json
import re
from html import escape
from itertools import count
from typing import Any
from zlib import crc32

from pkforecast.explorer.explorer import Explorer
from pkforecast.explorer.recording import Recording, record
from pkforecast.explorer.slider import Slider

PHONE_LINE = re.compile(".{1,45}")  # the page keeps room for the read-out with most of these
_numbers = count(1)  # two copies of an explorer need different ids


def static_html(explorer: Explorer) -> str:
    """Markup that shows the default state by itself, and any state with explorer.js."""
    name = f"explorer-{crc32(explorer.alt.encode()):x}-{next(_numbers)}"
    recording = record(explorer, name)
    start = explorer.states().index(explorer.default)
    # Escaping "<" stops text in a read-out from ending the script element.
    data = json.dumps(_data(explorer, recording), separators=(",", ":")).replace("<", r"\u003c")
    controls = "".join(
        _control(f"{name}-slider-{number}", slider)
        for number, slider in enumerate(explorer.sliders.values())
    )
    settings = "; ".join(f"{s.label}: {s.texts[s.start]}" for s in explorer.sliders.values())
    longest = max(recording.readouts, key=lambda text: (len(PHONE_LINE.findall(text)), len(text)))
    return (
        f'<div class="pk-explorer" id="{name}" data-panels="{explorer.panels}">'
        f'<div class="pk-explorer-figure">{_svg(recording, start, explorer.alt)}</div>'
        f'<div class="pk-explorer-controls" hidden>{controls}</div>'
        f'<div class="pk-explorer-settings">{escape(settings)}</div>'
        f'<div class="pk-explorer-footer" data-longest="{escape(longest)}">'
        '<div class="pk-explorer-readout" role="status" aria-live="polite" aria-atomic="true">'
        f"{escape(recording.readouts[start])}</div>"
        '<button class="pk-explorer-reset" type="button" hidden>Reset</button></div>'
        f'<script type="application/json">{data}</script></div>'
    )


def _control(name: str, slider: Slider) -> str:
    text = escape(slider.texts[slider.start])
    return (
        f'<div class="pk-explorer-control"><label for="{name}">{escape(slider.label)}</label>'
        f'<span class="pk-explorer-value" aria-hidden="true">{text}</span>'
        f'<input id="{name}" type="range" min="0" max="{len(slider.values) - 1}" '
        f'value="{slider.start}" aria-valuetext="{text}" autocomplete="off"></div>'
    )


def _data(explorer: Explorer, recording: Recording) -> dict[str, Any]:
    """Store each part once. A track that moves lists the number of its part in each state."""
    parts: dict[str, int] = {}
    moving = [track for track in recording.tracks if len(set(track)) > 1]
    return {
        "texts": [slider.texts for slider in explorer.sliders.values()],
        "readouts": recording.readouts,
        "tracks": [[parts.setdefault(part, len(parts)) for part in track] for track in moving],
        "parts": list(parts),
    }


def _svg(recording: Recording, start: int, alt: str) -> str:
    """The default figure, with a group round each track that moves."""
    drawn = "".join(
        f"<g data-track>{track[start]}</g>" if len(set(track)) > 1 else track[0]
        for track in recording.tracks
    )
    box = "0 0 {:g} {:g}".format(*recording.size)
    return (
        f'<svg viewBox="{box}" role="img" aria-label="{escape(alt)}" stroke-linejoin="round">'
        f"{recording.definitions}{drawn}</svg>"
    )
