import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pkforecast as pk
from pkforecast import plot


@pytest.fixture
def ax():
    plt.switch_backend("agg")
    fig, ax = plot.figure(height=1.5)
    yield ax
    plt.close(fig)


def test_a_fan_draws_the_median_and_the_limits(ax):
    plot.fan(ax, [0, 1], pk.Forecast([[10], [20]], 2), levels=[0.9])
    assert_allclose(ax.lines[0].get_ydata(), [10, 20])
    edges = np.unique(ax.collections[0].get_paths()[0].vertices[:, 1])
    assert_allclose(edges, [*stats.norm.interval(0.9, 10, 2), *stats.norm.interval(0.9, 20, 2)])


def test_the_shaded_area_is_the_tail_probability(ax):
    plot.density(ax, np.linspace(-6, 6, 500), pk.Forecast(0, 1), above=1)
    x, y = ax.collections[0].get_paths()[0].vertices.T
    assert_allclose(abs(np.trapezoid(y, x)), stats.norm.sf(1), rtol=1e-3)


@pytest.mark.parametrize("forecast", [pk.Forecast(1, 0), pk.Forecast([-1, 1], [0, 1], [0.9, 0.1])])
def test_a_drawn_density_includes_the_point_masses(ax, forecast):
    plot.density(ax, np.linspace(-6, 6, 2000), forecast)
    x, y = ax.lines[0].get_data()
    assert_allclose(np.trapezoid(y, x), 1, atol=0.03)


@pytest.mark.parametrize("method", ["plot", "scatter", "bar", "fill_between", "stairs", "vlines"])
def test_the_fingerprint_follows_the_data_but_not_rounding_error(ax, method):
    def fingerprint(y):
        ax.clear()
        arguments = {"stairs": (y,), "vlines": ([1, 2, 3], 0, y)}.get(method, ([1, 2, 3], y))
        getattr(ax, method)(*arguments)
        return plot.bundle(ax.figure, "Three values.")[0][plot.FINGERPRINT]

    y = np.array([1.0, 2.125, 4.0])
    assert fingerprint(y) == fingerprint(y - 1e-12)
    assert fingerprint(y) != fingerprint(y * [1, 1.1, 1])
    assert fingerprint(y) != fingerprint(y[::-1])


def test_text_in_a_table_stays_text():
    html = pk.table({"<i>": ["<script>"], "n": [0.5]})._repr_html_()
    assert "&lt;script&gt;" in html and "&lt;i&gt;" in html and "0.500" in html


def test_a_cell_keeps_its_indent():
    table = pk.table({"Part": ["Total", "  within"], "n": [2, 1]}, "d")
    assert repr(table).splitlines()[2:] == ["Total       2", "  within    1"]
    assert "<td>&nbsp;&nbsp;within</td>" in table._repr_html_()


def test_a_table_may_have_no_rows():
    assert repr(pk.table({"a": [], "b": []})).split()[:2] == ["a", "b"]


def test_a_ragged_table_is_refused():
    with pytest.raises(ValueError, match="one length"):
        pk.table({"a": [1], "b": [1, 2]})
