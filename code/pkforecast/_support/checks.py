"""Argument checks, with messages that say what to change."""

from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.floating]

# Loose enough for single-precision weights, far too tight for 0.33, 0.33, 0.33.
WEIGHT_TOLERANCE = 1e-6


def require(ok: ArrayLike, name: str, values: Array, rule: str) -> None:
    """Raise a ValueError that names the first entry of `values` for which `ok` is false."""
    ok = np.asarray(ok)
    if np.count_nonzero(ok) < ok.size:  # quicker than ok.all() on small arrays
        index = np.unravel_index(ok.argmin(), ok.shape)
        place = f"{name}[{', '.join(map(str, index))}]" if index else name
        raise ValueError(f"{place} is {values[index]:.10g}, but {rule}.")


def numbers(name: str, values: ArrayLike) -> Array:
    """Return `values` as floats. Infinities pass; NaN does not."""
    try:
        array = np.asarray(values)
        if array.dtype != float:
            parts = array.flat if array.dtype == object else [array]
            kinds = {np.asarray(part).dtype.kind for part in parts}
            if kinds & set("mM"):  # NumPy would count ticks, be they days or nanoseconds
                raise TypeError('for hours, divide a time difference by np.timedelta64(1, "h")')
            if "c" in kinds:
                raise TypeError("it is complex")
            array = array.astype(float)
        if isinstance(values, np.ma.MaskedArray):
            array = np.where(values.mask, np.nan, array)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} must be a number or a rectangular array of numbers ({error})."
        ) from None
    require(~np.isnan(array), name, array, "a number is needed; look for a missing value or 0/0")
    return array


def finite(name: str, values: ArrayLike) -> Array:
    array = numbers(name, values)
    require(np.isfinite(array), name, array, "it must be finite")
    return array


def non_negative(name: str, values: ArrayLike) -> Array:
    array = finite(name, values)
    require(array >= 0, name, array, "it cannot be negative")
    return array


def positive(name: str, values: ArrayLike) -> Array:
    array = finite(name, values)
    require(array > 0, name, array, "it must be greater than zero")
    return array


def probabilities(name: str, values: ArrayLike) -> Array:
    array = numbers(name, values)
    rule = "it must lie between 0 and 1 (write 0.9 for 90%)"
    require((array >= 0) & (array <= 1), name, array, rule)
    return array


def single(name: str, value: ArrayLike) -> float:
    if (array := np.asarray(value)).ndim:
        raise ValueError(f"{name} must be one number, not an array.")
    return float(array)


def flags(name: str, values: ArrayLike) -> NDArray[np.bool_]:
    """Return truth values. Python would take NaN and the text "no" for true."""
    array = np.asarray(values)
    if array.dtype != bool:
        for value in array.flat:
            if not isinstance(value, Real | np.bool_) or value not in (0, 1):
                raise ValueError(f"{name} is {value}, but it must be True or False.")
    return array.astype(bool)


def column(values: Any) -> ArrayLike:
    """Take a data frame of one column as that column, which would otherwise broadcast."""
    return np.asarray(values)[:, 0] if len(getattr(values, "columns", ())) == 1 else values


def log_likelihoods(name: str, values: ArrayLike) -> Array:
    """Return log likelihoods, among which -inf stands for impossible data."""
    array = np.atleast_1d(numbers(name, values))
    require(array < np.inf, name, array, "a likelihood must be finite; is an error SD zero?")
    return array


def unit_weights(name: str, values: ArrayLike) -> Array:
    """Return weights that sum to one along the last axis, with rounding error removed."""
    array = np.atleast_1d(finite(name, values))
    rule = "a weight cannot be negative; if these are log weights, exponentiate and normalise them"
    require(array >= 0, name, array, rule)
    total = array.sum(axis=-1, keepdims=True)
    wrong = np.abs(total - 1) > WEIGHT_TOLERANCE
    if wrong.any():
        raise ValueError(
            f"{name} must sum to 1 along the last axis, not {total[wrong][0]:.10g}. If they are "
            f"relative, divide by their sum: {name} / np.sum({name}, axis=-1, keepdims=True)."
        )
    return array / total


def one_each(name: str, shape: tuple[int, ...], count: int, thing: str) -> None:
    if shape != (count,):
        found = f"There are {count} {thing}s, but {name} has {' by '.join(map(str, shape))} values."
        raise ValueError(f"{found} Give one value for each {thing}.")


def common_shape(advice: str, **shapes: tuple[int, ...]) -> tuple[int, ...]:
    """Return the shape that `shapes` broadcast to, or name them and give `advice`."""
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise ValueError(f"These shapes do not fit together: {listed}. {advice}") from None
