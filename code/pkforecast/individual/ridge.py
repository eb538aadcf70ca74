"""Move points onto the curved ridge along which the levels are matched.

Say the volume is loosely known. For each volume, other clearances match the levels, but a bell can
follow them only along a straight line, and so misses the ridge's far ends. So we ask the model:
hold the loose directions where they were drawn, and take a Gauss-Newton step in the rest. The step
depends only on directions that it does not move, so it crowds no points together.
"""

import numpy as np

from pkforecast._support.checks import Array
from pkforecast.individual.likelihood import Likelihood


class Ridge:
    """The ridge through `mode`, for points like `trial`. It moves them along `free`, not `held`."""

    def __init__(self, likelihood: Likelihood, mode: Array, trial: Array, held: Array, free: Array):
        self.likelihood, self.mode = likelihood, mode[:, None].astype(np.float32)
        slopes = likelihood.slopes(mode[None])[0, 1:]
        into, s, axes = np.linalg.svd(slopes @ free, full_matrices=False)
        gain = -(s / (1 + s**2) * into).T  # from residuals to the step along each axis
        parts = free @ axes.T, gain, gain @ slopes @ held @ held.T, (s**2 / (1 + s**2))[:, None]
        self.axes, self.gain, self.line, self.kept = (part.astype(np.float32) for part in parts)
        # Three steps move every axis that the levels inform, and one more only the well informed.
        # Each costs as much as the likelihood, so it is left out if it would hardly move a point.
        self.steps: list[int] = []
        offset: Array = np.zeros((len(s), trial.shape[1]))
        for count in [sum(s > 0.01) if held.size else 0] * 3 + [sum(s > 1)]:
            if count:
                moved = self._step(trial, offset, count)
                if np.quantile((1 + s**2) @ (moved - offset) ** 2, 0.99) > 0.3:  # squared SDs
                    self.steps, offset = [*self.steps, count], moved

    def offset(self, z: Array) -> Array:
        """How far the ridge lies from its straight line, at each point."""
        offset = np.zeros((len(self.gain), z.shape[1]), np.float32)
        for count in self.steps:
            offset = self._step(z, offset, count)
        return self.axes @ offset

    def _step(self, z: Array, offset: Array, count: int) -> Array:
        """A better offset along the first `count` axes."""
        away = z.astype(np.float32) - self.mode  # for speed; a slightly different step does as well
        drawn, straight = self.axes.T @ away, self.line @ away
        at = np.vstack([straight[:count], drawn[count:]]) + offset
        away = np.pad(away + self.axes @ (at - drawn), [(0, 0), (0, 1)])  # the mode itself last
        residuals = np.nan_to_num(self.likelihood.residuals(self.mode + away)[1:]).clip(-1e6, 1e6)
        misses = (residuals[:, :-1] - residuals[:, -1:]).clip(-10, 10)
        return np.vstack([(self.gain @ misses + self.kept * at - straight)[:count], offset[count:]])
