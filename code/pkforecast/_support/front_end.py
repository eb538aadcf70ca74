"""Where an output is going: to the website, to the repository, or to a student's live notebook."""

import os
import sys
from collections.abc import Iterable
from typing import Any

from IPython import get_ipython
from IPython.display import display
from tqdm import tqdm

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# Set while outputs are stored in the repository, or compared with those that are.
STORING = "PKFORECAST_STORING"

# A widget dies with its kernel, and JupyterLab then shows an error in its place. These rules
# hide the error and reveal the spare copy that follows it. Elsewhere the copy stays hidden.
# Every output but a widget has a data-mime-type.
_DEAD = ".jp-OutputArea-child:not(:has([data-mime-type], .widget-box))"
_SWAP = (
    f"<style>{_DEAD}:has(+ * .pk-spare) {{display: none}} "
    f"{_DEAD} + * .pk-spare {{display: block !important}} "
    f".jp-OutputArea-child:has(.pk-spare):not({_DEAD} + *) {{display: none}}</style>"
)


def building_site() -> bool:
    return os.environ.get("PKFORECAST_SITE") == "1"


def storing() -> bool:
    return os.environ.get(STORING) == "1"


def progress(items: list, label: str) -> Iterable:
    """Iterate, with a progress bar if that keeps a student waiting in a live notebook."""
    live = get_ipython() and not building_site() and not storing()
    return tqdm(items, label, leave=False, file=sys.stdout, delay=1) if live else items


def show_widget(
    box: Any, still: dict[str, Any], spare: str, metadata: dict[str, Any] | None = None
) -> None:
    """Display a box of widgets, and leave something to read once its kernel has gone.

    `still` is the output for a front end without widgets. `spare` is the same in Markdown, for
    one that has widgets but cannot find this one.
    """
    if storing():
        display(still, metadata=metadata, raw=True)
        return
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display(still | {WIDGET_VIEW: view}, metadata=metadata, raw=True)
    hidden = f'{_SWAP}\n<div class="pk-spare" style="display: none">\n\n{spare}\n\n</div>'
    display({"text/markdown": hidden, "text/plain": ""}, raw=True)
