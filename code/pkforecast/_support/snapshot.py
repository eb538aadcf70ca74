"""Display a figure with its alt text and a checkable summary of what it plots."""

import base64
import io
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

# nbval ignores images but compares every other kind of output, this one included.
FINGERPRINT = "application/vnd.pkforecast.plotted+json"
CSS_PIXELS_PER_INCH = 110


def show(fig: Figure, alt: str) -> None:
    """Display `fig` and close it. `alt` says what it shows, to someone who cannot see it."""
    data, metadata = bundle(fig, alt)
    plt.close(fig)
    display(data, metadata=metadata, raw=True)


def bundle(fig: Figure, alt: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the data and metadata of a notebook output that shows `fig`."""
    if not alt.strip():
        raise ValueError("alt is empty: say in a sentence what the figure shows.")
    drawn, packed = io.BytesIO(), io.BytesIO()
    fig.savefig(drawn, format="tiff", dpi=2 * CSS_PIXELS_PER_INCH)  # the quickest to write
    # A palette makes the file a third of the size, which a reader on a phone will notice.
    Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.MEDIANCUT).save(packed, "png")
    width, height = (round(inches * CSS_PIXELS_PER_INCH) for inches in fig.get_size_inches())
    data = {
        "image/png": base64.b64encode(packed.getvalue()).decode("ascii"),
        "text/plain": alt,
        FINGERPRINT: fingerprint(fig),
    }
    return data, {"image/png": {"width": width, "height": height, "alt": alt}}


def fingerprint(fig: Figure) -> dict[str, list[list[str]]]:
    """A summary of what `fig` plots, which does not depend on how it is rendered."""
    return {"axes": [_describe(ax) for ax in fig.axes]}


def _describe(ax: Axes) -> list[str]:
    """One line for the labels, then one for each line, patch, collection and image."""
    plotted: list[Any] = [line.get_xydata() for line in ax.lines]
    for patch in ax.patches:
        plotted.append(patch.get_patch_transform().transform(patch.get_path().vertices))
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            plotted.append(collection.get_offsets())
        elif isinstance(collection, QuadMesh):
            plotted.append(np.ravel(np.asarray(collection.get_array()))[:, None])
        elif collection.get_paths():
            plotted.append(np.vstack([path.vertices for path in collection.get_paths()]))
    plotted += [np.ravel(np.asarray(image.get_array()))[:, None] for image in ax.images]
    summaries = [" | ".join(map(_summarise, np.transpose(points))) for points in plotted]
    return [f"{ax.get_xlabel()} | {ax.get_ylabel()}", *summaries]


def _summarise(coordinates: ArrayLike) -> str:
    """Least, greatest, mean and an order-sensitive mean, to three digits of the largest."""
    values = np.asarray(coordinates, dtype=float)
    values = values[np.isfinite(values)]
    if not values.any():
        return "0"
    late_mean = np.average(values, weights=np.arange(1, values.size + 1))
    # The nudge moves round numbers off rounding ties, where library versions could differ.
    summary = np.array([values.min(), values.max(), values.mean(), late_mean]) * (1 + 1.37e-6)
    decimals = 2 - int(np.floor(np.log10(np.abs(summary).max())))
    return " ".join(f"{round(value, decimals) + 0.0:g}" for value in summary.tolist())
