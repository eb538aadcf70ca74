"""Checks that run a notebook again try the shorter ones in `make test`, and the rest in CI."""

import pytest

QUICK = ("welcome", "primer", "ch1", "lab2")


def each(paths):
    slow = {path: [pytest.mark.slow] for path in paths if not path.stem.startswith(QUICK)}
    return [pytest.param(path, id=path.stem, marks=slow.get(path, [])) for path in paths]
