"""An arrowhead at the edge of the axes for each marker or reference line that lies beyond it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import BlendedGenericTransform

NOTE = "An arrowhead marks a value off the scale."
# Its two barbs, along and across the way that it points, as shares of the axes.
ARROWHEAD = np.array([[-0.03, -0.025], [0, 0], [-0.03, 0.025], [np.nan, np.nan]])


def arrowheads(ax: Axes) -> np.ndarray:
    """Points in the axes' own coordinates, with NaN between one arrowhead and the next."""
    ax.get_xlim()  # which settles any automatic limits
    found = [np.empty((0, 2))]
    for line in ax.lines:
        is_rule = isinstance(line.get_transform(), BlendedGenericTransform)  # axhline or axvline
        if is_rule or (line.get_marker() != "None" and np.size(line.get_xdata()) <= 2):
            points = (line.get_transform() - ax.transAxes).transform(line.get_xydata())
            for point in points.mean(axis=0, keepdims=True) if is_rule else points:
                x, y = np.sign(point - 0.5) * (np.abs(point - 0.5) > 0.501)
                if np.isfinite(point).all() and (x or y):
                    found.append(point.clip(0.01, 0.99) + ARROWHEAD @ [[x, y], [-y, x]])
    return np.vstack(found)
