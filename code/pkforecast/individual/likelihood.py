"""How well a set of random effects explains a patient's levels."""

from collections.abc import Sequence

import numpy as np

from pkforecast._support.checks import Array
from pkforecast.individual import dosing
from pkforecast.individual.case import Case
from pkforecast.individual.records import Level
from pkforecast.individual.structures import Bodies


class Likelihood:
    """The function log p(levels | z), with a column of `z` for each set of random effects."""

    def __init__(self, case: Case, levels: Sequence[Level]) -> None:
        self.case, self.levels = case, levels
        times, after_dose = np.array([v.time for v in levels]), [v.after_dose for v in levels]
        self.events, self.errors = case.events(times, after_dose), case.errors(times, after_dose)
        self.dimensions = case.rows(case.occasion(times.max(initial=-np.inf))).stop
        typical = dosing.concentrations(self.events, case.bodies(np.zeros((len(case.effects), 1))))
        self.counts = [self._counts(i, dosed) for i, dosed in enumerate(typical[:, 0] > 0)]

    @np.errstate(all="ignore")
    def __call__(self, z: Array) -> Array:
        return self.given(self.case.bodies(z))

    @np.errstate(all="ignore")
    def given(self, bodies: Bodies, residuals: Array | None = None) -> Array:
        """The log likelihood for each body. `residuals` is filled in, with a row for each level."""
        total = np.zeros(bodies.count)
        for i, true in dosing.walk(self.events, bodies):
            if self.counts[i]:
                level, error = self.levels[i], self.errors[i]
                total += (term := error.log_likelihood(level, true))
                if residuals is not None:  # a censored level gets the residual that costs as much
                    measured = error.residual(level.value, true)
                    residuals[i] = np.sqrt(-2 * term) if level.below_limit else measured
        return np.fmax(total, -1e100)  # an overflow, far out, counts as impossible

    @np.errstate(all="ignore")
    def residuals(self, z: Array) -> Array:
        """The log likelihood, and under it each level's residual."""
        found = np.zeros((1 + len(self.levels), z.shape[1]), z.dtype)
        found[0] = self.given(self.case.bodies(z), found[1:])
        return found

    def slopes(self, points: Array) -> Array:
        """For each row of `points`, the slopes of those in every direction."""
        n, h = points.shape[1], 1e-6
        nearby = (points[:, None] + h * np.eye(n + 1, n)).reshape(-1, n).T  # itself last
        values = self.residuals(nearby).reshape(-1, len(points), n + 1).swapaxes(0, 1)
        return np.nan_to_num((values[..., :-1] - values[..., -1:]) / h).clip(-1e12, 1e12)

    def _counts(self, i: int, dosed: bool) -> bool:
        """Without additive error, no drug means a level of exactly zero, and only then."""
        level, error = self.levels[i], self.errors[i]
        counts = bool(error.additive) or dosed
        if not counts and (level.value <= 0 if level.below_limit else level.value != 0):
            problem = "no drug has reached the blood by then, so the model predicts zero with "
            problem += "zero error. Add the missing dose, remove this level"
        elif counts and not error.can_give(level.value):
            problem = "this error model cannot give that once there is drug in the body. "
            problem += "Record it as below the assay's limit (such as <0.5)"
        else:
            return counts
        remedy = "or use an error model with an additive part"
        raise ValueError(f"{self.describe(i)}, but {problem}, {remedy}.")

    def describe(self, i: int) -> str:
        level = self.levels[i]
        place = f"at {level.time:g} h" + (f" (line {level.line})" if level.line else "")
        return f"Patient {self.case.patient.id} has a level of {level.value:g} {place}"
