"""Two hundred variants of every exercise, as a student would meet them."""

import ast
import inspect
import json
import re
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

import numpy as np
import pytest

from exercises import oracles
from pkcourse.bank import EXERCISES, for_part
from pkcourse.draw import draw, is_randomised, published
from pkcourse.exercise import PARTS
from pkcourse.exercise.judge import judge
from pkcourse.exercise.key import Key
from pkcourse.exercise.variant import Variant, call_at_probes

PLAUSIBLE = {
    "%": (1, 99),
    "percentage points": (0.1, 10),
    "mg/L": (0.3, 60),
    "mg·h/L": (150, 1500),
    "mg": (100, 1500),
    "µg": (10, 400),
    "L/h": (2, 30),
    "h": (0.5, 72),
    "response units": (5, 100),
    "": (0.1, 60),
}


@cache
def pool(name):
    return draw(EXERCISES[name], 200, "test")


def of_kind(*kinds):
    return [name for name, found in EXERCISES.items() if published(found, 1)[0].kind in kinds]


def printed_numbers(variant):
    """The numbers in the prompt's prose, without its closing line about precision."""
    prose = re.sub(r"\$[^$]*\$|Give your answer.*", "", variant.public.prompt)
    return [float(number) for number in re.findall(r"(?<!\w)-?\d+(?:\.\d+)?", prose)]


def as_asked(value, variant):
    """Type a value to the precision that the prompt asks for."""
    places = re.search(r"to (\d) decimal|nearest whole number", variant.public.prompt)[1]
    return f"{value:.{places or 0}f}"


def test_the_bank_covers_the_course():
    for part in PARTS:
        assert len(for_part(part)) >= (12 if part.isdigit() else 2)
    for chapter in "123":
        firsts = [published(found, 1)[0] for found in for_part(chapter)]
        assert {v.kind for v in firsts} == {"numeric", "choice", "function", "written"}
        assert {v.level for v in firsts} == {"easy", "medium", "hard"}
    assert len(EXERCISES) >= 50
    assert sum(map(is_randomised, EXERCISES.values())) >= 30


@pytest.mark.parametrize("name", of_kind("numeric"))
def test_an_answer_worked_from_the_printed_numbers_is_accepted(name):
    for variant in pool(name):
        worked = getattr(oracles, name)(*printed_numbers(variant))
        assert variant.private.answer.value == pytest.approx(worked, rel=3e-5)
        assert judge(variant, as_asked(worked, variant)).status == "correct"


@pytest.mark.parametrize("name", of_kind("numeric"))
def test_numeric_variants_are_plausible_and_varied(name):
    for variant in pool(name):
        answer, (low, high) = variant.private.answer, PLAUSIBLE[variant.public.unit]
        assert low < answer.value < high
        assert answer.tolerance < 0.06 * answer.value
        assert len(variant.private.mistakes) >= 2
    assert len({variant.public.prompt for variant in pool(name)}) > 100


@pytest.mark.parametrize("name", of_kind("numeric", "choice", "function"))
def test_each_mistake_is_named_and_earns_nothing(name):
    for variant in pool(name):
        answer = variant.private.answer
        for mistake in variant.private.mistakes:
            given = mistake.value
            if variant.kind == "numeric":
                assert abs(given - answer.value) > answer.tolerance + mistake.tolerance
                shown = re.escape(as_asked(answer.value, variant))
                assert not re.search(rf"(?<![\d.]){shown}(?!\d)", mistake.feedback)
                given = (
                    round(given, 2)
                    if "proportion for" in mistake.name
                    else as_asked(given, variant)
                )
            verdict = judge(variant, given)
            # Nil and certainty point to no one slip.
            at_bound = variant.kind == "numeric" and float(given) in Key.of(variant).bounds
            name = "" if at_bound else mistake.name
            assert (verdict.status, verdict.points, verdict.mistake) == ("wrong", 0, name)


@pytest.mark.parametrize("name", of_kind("numeric"))
def test_the_printed_solution_is_accepted_as_printed_and_with_the_prompts_unit(name):
    for variant in pool(name):
        printed = re.search(r"Answer: \*\*(.*)\*\*\.$", variant.private.solution)[1]
        number = as_asked(variant.private.answer.value, variant)
        named = re.findall(r" in (percentage points|[^ ,]+)(?=, to )", variant.public.prompt)
        named += re.findall("percentage points", variant.public.prompt)
        for typed in (printed, printed.replace(".", ","), *(f"{number} {it}" for it in named)):
            assert judge(variant, typed).status == "correct", typed


@pytest.mark.parametrize("name", of_kind("numeric"))
def test_a_slip_cut_short_is_named_unless_something_else_rounds_to_it_too(name):
    for variant in pool(name)[:40]:
        outcomes = [variant.private.answer, *variant.private.mistakes]
        for slip in variant.private.mistakes:
            typed = f"{slip.value:.1e}"
            step = 10.0 ** (int(typed.partition("e")[2]) - 1)
            near = [it for it in outcomes if it.matches(float(typed), slack=step / 2)]
            verdict = judge(variant, typed)
            if near == [slip] and float(typed) not in Key.of(variant).bounds:
                assert verdict.mistake == slip.name
            assert verdict.mistake in ("", slip.name)


@pytest.mark.parametrize(
    "name", [name for name in of_kind("choice") if pool(name)[0].public.inputs]
)
def test_a_choice_worked_from_the_printed_numbers_is_accepted(name):
    for variant in pool(name):
        worked = getattr(oracles, name)(*printed_numbers(variant))
        chosen = variant.public.lettered_options[variant.private.answer.value]
        if isinstance(worked, str):
            assert chosen.startswith(worked)
        else:  # the best sampling time, which is offered to the nearest quarter of an hour
            assert float(chosen.split()[1]) == pytest.approx(worked, abs=0.14)


@pytest.mark.parametrize("name", of_kind("choice"))
def test_no_letter_is_a_good_guess(name):
    counts = Counter(variant.private.answer.value for variant in pool(name))
    assert len(counts) >= 4
    assert max(counts.values()) < 75


def test_weeks_are_offered_in_their_order():
    for variant in pool("week_of_the_next_level"):
        assert variant.public.options == [f"Week {week}." for week in range(1, 6)]


@pytest.mark.parametrize("name", of_kind("numeric"))
def test_the_answer_is_rounded_as_by_hand(name):
    for variant in pool(name):
        printed = Decimal(re.search(r"Answer: \*\*([\d.]+)", variant.private.solution)[1])
        assert printed == Decimal(str(variant.private.answer.value)).quantize(
            printed, ROUND_HALF_UP
        )


class Watched(ast.NodeTransformer):
    """Pass each ``{value:spec}`` of an f-string through ``watch(value, spec)``."""

    def visit_FormattedValue(self, node):
        if node.format_spec:
            node.value = ast.Call(ast.Name("watch", ast.Load()), [node.value, node.format_spec], [])
        return node


@pytest.mark.parametrize("part", PARTS)
def test_no_half_in_the_working_is_rounded_down(part):
    def watch(value, spec):
        if isinstance(value, float):
            assert format(value, spec) == format(value * (1 + 1e-13), spec), value
        return value

    module = inspect.getmodule(for_part(part)[0].make)
    tree = ast.fix_missing_locations(Watched().visit(ast.parse(inspect.getsource(module))))
    exec(compile(tree, module.__file__, "exec"), names := {"watch": watch})
    for found in for_part(part):
        draw(names[found.id], 60, "", purpose="practice")


@pytest.mark.parametrize("name", of_kind("function"))
def test_another_function_and_the_printed_solution_are_both_accepted(name):
    first, printed = pool(name)[0], {}
    exec(re.search(r"```python\n(.*)```", first.private.solution, re.DOTALL)[1], printed)
    assert judge(first, call_at_probes(printed[first.public.function], first.public.probes)).points
    for variant in pool(name):
        worked = [getattr(oracles, name)(*probe) for probe in variant.public.probes]
        assert variant.private.answer.value == pytest.approx(worked, rel=2e-4)
        assert judge(variant, worked).status == "correct"


@pytest.mark.parametrize("name", EXERCISES)
def test_the_text_is_clean_and_prints_every_input(name):
    for variant in pool(name):
        printed = printed_numbers(variant)
        for value in variant.public.inputs.values():
            assert set(np.ravel(value)) <= set(printed)
        prose = f"{variant.public.prompt}\n\n{variant.private.solution}".split("```")[0]
        assert prose.count("$") % 2 == 0
        # Floating-point dust, a leaked repr, or a wrapped line that Markdown takes for a list.
        assert not re.search(r"\d{8}|np\.|\bnan\b|^(1[.)]|[-+*]) |^ ", prose, re.MULTILINE)
    variant = pool(name)[0]
    assert Variant.from_dict(json.loads(json.dumps(variant.to_dict(), allow_nan=False))) == variant
