"""The chapters' worked numbers, recomputed from their inputs, beside the values as printed.

`worked_numbers.csv` holds each number as printed. The classic examples' numbers also stand there
to ten digits. Its `variable` is one that the chapter's calculation sets, for the site to link to.
"""

import csv
import re
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

import pkforecast as pk
from pkforecast._support.checks import Array
from pkforecast._support.front_end import building_site
from pkforecast._support.tables import Table

PAGES = {1: "ch1_map_and_predictive", 2: "ch2_model_averaging", 3: "ch3_forecast_horizon"}
Z90 = 1.645  # the classic examples round the normal quantile


def published(chapter: int) -> list[dict[str, str]]:
    """The rows of the table that belong to `chapter`."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["chapter"] == str(chapter)]


def recomputed(chapter: int) -> dict[str, float]:
    """Each quantity of `chapter`, computed afresh with the helper."""
    values = {1: _chapter_1, 2: _chapter_2, 3: _chapter_3}[chapter]()
    return {quantity: np.asarray(value).item() for quantity, value in values.items()}


def as_printed(value: float, printed: str) -> str:
    """Round `value` to as many decimals as `printed` has."""
    return f"{value:.{len(printed.partition('.')[2])}f}"


@dataclass(frozen=True, repr=False)
class LinkedTable(Table):
    """A table in which each quantity leads to its calculation."""

    links: list[str]

    def _repr_html_(self) -> str:
        pairs = zip(self.links, self.columns["Quantity"], strict=True)
        linked = [f'<a href="{link}">{escape(quantity)}</a>' for link, quantity in pairs]
        return replace(self, columns=self.columns | {"Quantity": linked}).drawn("unsafehtml")


def comparison(chapter: int) -> Table:
    """The printed numbers beside the recomputed ones. Raises if any pair disagrees."""
    rows, values = published(chapter), recomputed(chapter)
    for row in rows:
        if as_printed(values[row["quantity"]], row["printed"]) != row["printed"]:
            raise ValueError(
                f"Chapter {chapter} prints {row['printed']} for the {row['quantity']}, but the "
                f"helper gives {values[row['quantity']]}."
            )
    columns = {
        "Quantity": [row["quantity"] for row in rows],
        "Printed": [row["printed"] for row in rows],
        "Recomputed": [f"{values[row['quantity']]:#.6g}" for row in rows],
    }
    page = PAGES[chapter]
    links = [
        f"{page}.html#{anchor(chapter, quantity)}" if building_site() else f"{page}.ipynb"
        for quantity in columns["Quantity"]
    ]
    return LinkedTable(**vars(pk.table(columns)), links=links)


def anchor(chapter: int, quantity: str) -> str:
    """The id, on the chapter's page, of the cell that calculates `quantity`.

    >>> anchor(1, "mean + 1.96 SD (mg/L)")
    'worked-1-mean-plus-1-96-sd-mg-l'
    """
    words = re.findall("[a-z0-9]+", quantity.lower().replace("+", "plus"))
    return "-".join(["worked", str(chapter), *words])


def _chapter_1() -> dict[str, ArrayLike]:
    def curve(time: float, clearance: ArrayLike) -> Array:
        return pk.curves.bolus(time, 400, clearance, 40)

    def tail_after(prior: pk.Particles, time: float, y: float, sd: float, new_sd: float) -> Array:
        posterior = prior.update(stats.norm.logpdf(y, curve(time, prior.values), sd))
        return posterior.forecast(curve(8, prior.values), new_sd).ccdf(4)

    three = pk.Particles([4, 6, 8])
    grid = np.linspace(0.5, 30, 2951)
    density = stats.lognorm.pdf(grid, 0.3, scale=6)
    fine = pk.Particles(grid, density / density.sum())
    f = pk.Forecast(curve(8, three.values), 0.4, [0.25, 0.5, 0.25])
    shortcut = f.mean() + np.array([-1.96, 1.96]) * f.std()
    map_interval = pk.Forecast(curve(8, 6), 0.4).interval(0.95)
    values: dict[str, ArrayLike] = {
        "predictive mean (mg/L)": f.mean(),
        "within variance": f.variance_parts()[0],
        "between variance": f.variance_parts()[1],
        "total variance": f.variance(),
        "predictive SD (mg/L)": f.std(),
        "predictive P(Y > 4)": f.ccdf(4),
        "lower 95% limit (mg/L)": f.icdf(0.025),
        "upper 95% limit (mg/L)": f.icdf(0.975),
        "mean - 1.96 SD (mg/L)": shortcut[0],
        "mean + 1.96 SD (mg/L)": shortcut[1],
        "held by mean ± 1.96 SD (%)": 100 * np.diff(f.cdf(shortcut)),
        "held by the MAP interval (%)": 100 * np.diff(f.cdf(map_interval)),
        "predictive P(Y > 4) with SD 0.4 throughout": tail_after(three, 4, 5.598, 0.4, 0.4),
        "MAP P(Y > 4) with SD 0.934 throughout": pk.Forecast(curve(8, 6), 0.934).ccdf(4),
        "predictive P(Y > 4) with SD 0.934 throughout": tail_after(three, 4, 5.598, 0.934, 0.934),
        "predictive P(Y > 4) after a level at 1 h": tail_after(three, 1, 8.6, 0.4, 0.4),
        "predictive P(Y > 4) with a log-normal prior": tail_after(fine, 4, 5.598, 0.934, 0.4),
    }
    for clearance in 4, 6, 8:
        late = curve(8, clearance)
        values |= {
            f"concentration at 4 h for CL {clearance} (mg/L)": curve(4, clearance),
            f"concentration at 8 h for CL {clearance} (mg/L)": late,
            f"deviation from the mean for CL {clearance} (mg/L)": late - f.mean(),
            f"z of 4 mg/L for CL {clearance}": (4 - late) / 0.4,
            f"P(Y > 4) for CL {clearance}": pk.Forecast(late, 0.4).ccdf(4),
        }
    return values


def _chapter_2() -> dict[str, ArrayLike]:
    weights = pk.model_probabilities(np.log([3, 3, 1]), [0.5, 0.25, 0.25])
    models = [pk.Forecast(42, 5), pk.Forecast(46, 5), pk.Forecast(60, 8)]
    f = pk.average(models, weights)
    endpoints = weights @ np.array([model.interval(0.95) for model in models])
    return {
        "averaged mean": f.mean(),
        "within-model variance": f.variance_parts()[0],
        "between-model variance": f.variance_parts()[1],
        "averaged variance": f.variance(),
        "averaged P(Y > 60)": f.ccdf(60),
        "selected model's P(Y > 60)": models[weights.argmax()].ccdf(60),
        "lower averaged 95% limit": f.icdf(0.025),
        "upper averaged 95% limit": f.icdf(0.975),
        "average of lower limits": endpoints[0],
        "average of upper limits": endpoints[1],
    }


def _chapter_3() -> dict[str, ArrayLike]:
    line = pk.horizon.log_linear([0, 4, 12], np.log(10), 0.1, var_k=0.02**2, sigma=0.1)
    log_limits = line.means[2] + np.array([-Z90, Z90]) * line.sds[2]
    low, high = line.interval(0.9)
    rate = pk.horizon.two_point_rate([2, 10], [8, 4])

    def decay(amplitude: float, k: float) -> Array:
        return amplitude * np.exp(-k * np.array([0, 8]))

    true = pk.horizon.first_order(decay, [8, 0.15], np.diag([1, 0.02**2]))
    start, late = (pk.Forecast(true.means[i], np.hypot(true.sds[i], 0.3)) for i in (0, 1))
    # Given k the level is normal, so the exact forecast is a mixture over a grid of k.
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    left = np.exp(-8 * (0.15 + 0.02 * nodes))
    exact = pk.Forecast(8 * left, np.hypot(left, 0.3), weights / weights.sum())
    return {
        "log-scale SD at 4 h": line.sds[1],
        "log-scale SD at 12 h": line.sds[2],
        "log mean at 12 h": line.means[2],
        "lower log limit (z = 1.645)": log_limits[0],
        "upper log limit (z = 1.645)": log_limits[1],
        "lower 90% limit (mg/L)": np.exp(log_limits[0]),
        "upper 90% limit (mg/L)": np.exp(log_limits[1]),
        **{f"90% width at {h} h (mg/L)": w for h, w in zip([0, 4, 12], high - low, strict=True)},
        "two-point rate (1/h)": rate,
        "interpolated concentration at 8 h (mg/L)": 8 * np.exp(-rate * (8 - 2)),
        "extrapolated concentration at 18 h (mg/L)": 8 * np.exp(-rate * (18 - 2)),
        "first-order centre at 8 h (mg/L)": late.mean(),
        "first-order bracket": true[1].variance() / np.exp(-2 * 0.15 * 8),
        "first-order variance": late.variance(),
        "first-order SD (mg/L)": late.std(),
        "first-order lower 90% limit (mg/L)": late.mean() - Z90 * late.std(),
        "first-order upper 90% limit (mg/L)": late.mean() + Z90 * late.std(),
        "SD at 0 h (mg/L)": start.std(),
        "parameter CV at 0 h (%)": 100 * true[0].std() / true[0].mean(),
        "parameter CV at 8 h (%)": 100 * true[1].std() / true[1].mean(),
        "exact mean at 8 h (mg/L)": exact.mean(),
        "exact SD at 8 h (mg/L)": exact.std(),
        "exact lower 90% limit (mg/L)": exact.icdf(0.05),
        "exact upper 90% limit (mg/L)": exact.icdf(0.95),
    }
