"""A model's formulas: calling them, and holding them to what they were when a fit was made.

A Python function looks up outside names afresh at every call, so a formula changes whenever the
notebook gives one of them a new value. A fit therefore keeps the results that it has had.
"""

import copy
import dis
import inspect
import io
import pickle
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, Self

from pkforecast.individual.covariates import TRUTH

ADVICE = 'A covariate is a number unless the model lists its words: covers={"SEX": ["F", "M"]}'


class Number(float):
    """A number that refuses to be compared with text, which Python would just find unequal."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            raise TypeError(f"the number {self:g} is compared with the text {other!r}. {ADVICE}")
        return float(self) == other

    def __index__(self) -> int:
        if not self.is_integer():
            raise TypeError(f"{self:g} is not a whole number")
        return int(self)

    __ne__ = object.__ne__  # which asks __eq__, as float's own does not
    __hash__ = float.__hash__


class Formula:
    """A part of a model: a constant, or a function that names the covariates it needs."""

    def __init__(self, given: Any, listed: Collection = ()) -> None:
        self.given = given if callable(given) else copy.copy(given)
        found = inspect.signature(given).parameters.values() if callable(given) else []
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in found):
            raise ValueError("A formula must name each covariate, as in lambda WGT, CRCL: ...")
        self.arguments = {each.name.upper(): each for each in found}
        # A set or a dict looks a number up without comparing it, so `Number` cannot object.
        for group in _contents(given.__code__)[1] if isinstance(given, FunctionType) else ():
            for word in group if isinstance(group, frozenset | tuple) else [group]:
                sought = isinstance(group, frozenset) or str(word).lower() in TRUTH
                if isinstance(word, str) and sought and word not in listed:
                    raise ValueError(f"A formula looks for the text {word!r}. {ADVICE}.")
        self._results: dict[tuple, Any] = {}
        self._frozen: bytes | None = None

    def freeze(self) -> None:
        """From now on, refuse to work out anything new if the formula has changed."""
        self._frozen = _fingerprint(self.given) if callable(self.given) else None

    def branch(self) -> Self:
        """A copy for one forecast, which checks at most once that nothing has changed."""
        twin = copy.copy(self)
        twin._results = dict(self._results)
        return twin

    def at(self, values: Mapping[str, Any], whose: str) -> Any:
        """Its result for these values of the covariates."""
        if not callable(self.given):
            return self.given
        key = tuple((self.arguments[n].name, v) for n, v in values.items() if n in self.arguments)
        if key not in self._results:
            if self._frozen is not None and self._has_changed():
                raise ValueError(
                    "This forecast has to call one of the model's formulas again, but the formula, "
                    "or a value that it uses, has changed since the fit was made. Fit again."
                )
            self._frozen, self._results[key] = None, copy.deepcopy(self._call(key, whose))
        return self._results[key]

    def _has_changed(self) -> bool:
        results = self._results.items()
        return _fingerprint(self.given) != self._frozen or any(
            self._call(key, "") != result for key, result in results
        )

    def _call(self, key: tuple, whose: str) -> Any:
        values = {name: v if isinstance(v, str) else Number(v) for name, v in key}
        try:
            return self.given(**values)
        except (TypeError, ValueError, AttributeError, ArithmeticError, LookupError) as error:
            why = f"no entry for {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise ValueError(
                f"The model cannot be computed{whose} from {values}: {why}."
            ) from error


def _fingerprint(formula: Callable) -> bytes:
    """The outside values that a formula reads, and those that the user's functions read for it."""

    class Inventory(pickle.Pickler):
        def persistent_id(self, thing: Any) -> Any:
            if isinstance(thing, FunctionType) and thing.__module__ in homes:
                cells = [cell.cell_contents for cell in thing.__closure__ or ()]
                names, constants = _contents(thing.__code__)
                outside = [thing.__globals__.get(name) for name in names]
                return [thing.__code__.co_code, constants, thing.__defaults__, cells, outside]
            return thing.__name__ if isinstance(thing, FunctionType | ModuleType | type) else None

    homes = "__main__", getattr(getattr(formula, "func", formula), "__module__", None)
    inventory = Inventory(written := io.BytesIO())
    inventory.fast = True  # equal values then give equal bytes, whether or not they are one object
    with suppress(Exception):  # not everything can be listed; the results are compared as well
        inventory.dump(formula)
    return written.getvalue()


@lru_cache(maxsize=256)
def _contents(code: CodeType) -> tuple[list[str], list[Any]]:
    """The global names that some code reads, and its constants."""

    def steps(code: CodeType) -> Iterator[dis.Instruction]:
        for step in dis.get_instructions(code):
            yield from steps(step.argval) if isinstance(step.argval, CodeType) else [step]

    names = [step.argval for step in steps(code) if step.opname == "LOAD_GLOBAL"]
    return names, [step.argval for step in steps(code) if step.opname == "LOAD_CONST"]
