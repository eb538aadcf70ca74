"""Drawing, judging, and an instructor's own file."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pkcourse.bank import EXERCISES, for_part, load_exercises, with_private
from pkcourse.draw import draw, published
from pkcourse.exercise import Choice, Mistake, Numeric, exercise, pick
from pkcourse.exercise.judge import judge, read_number

GUIDE = Path(__file__).parents[2] / "docs" / "exercises.md"
HEAD = """from pkcourse.exercise import *
@exercise("Mine", part="1", level="easy", objective="Try")
def mine(rng):
"""


def numeric(answer, **more):
    made = exercise("Trial", part="1", level="medium", objective="Try")(
        lambda rng: Numeric(prompt="How much?", answer=answer, solution="So.", **more)
    )
    return draw(made, 1, "seed")[0]


def first(name):
    return draw(EXERCISES[name], 1, "seed")[0]


@pytest.mark.parametrize(
    "typed",
    [
        *(3.134, np.float32(3.134), np.array(3.134), np.array([3.13]), [3.13]),
        *("3.134", " 3.13 ", "3,13", "3.13 mg/L", "3.13mg/l", "+3.13", "3134e-3"),
    ],
)
def test_a_right_number_is_accepted_however_it_is_written(typed):
    verdict = judge(numeric(3.134, unit="mg/L"), typed)
    assert (verdict.status, verdict.points) == ("correct", 2)


@pytest.mark.parametrize("answer", [3.134, 3134])
@pytest.mark.parametrize("typed", ["3,134", "3,134 mg/L", (3, 134)])
def test_an_ambiguous_comma_is_never_guessed(answer, typed):
    verdict = judge(numeric(answer, unit="mg/L"), typed)
    assert verdict.status == "unreadable"
    assert "comma" in verdict.feedback


@pytest.mark.parametrize(
    "typed", ["3 134", "3_134", "3.1.3", "nan", "1e999", "3.13 g/L", np.nan, True, [3.13, 3.13], {}]
)
def test_what_is_not_one_number_is_unreadable_rather_than_wrong(typed):
    assert judge(numeric(3.134, unit="mg/L"), typed).status == "unreadable"


@pytest.mark.parametrize("name", ["half_life", "arm_means", "code_oral_dose", "two_assumptions"])
@pytest.mark.parametrize("nothing", [None, ..., "", "  ", [None] * 3])
def test_no_answer_is_blank(name, nothing):
    assert judge(first(name), nothing).status == "blank"


def test_zero_is_an_answer_and_the_tolerance_includes_its_ends():
    variant = numeric(0.3)
    statuses = [judge(variant, value).status for value in (0, 0.289, 0.29, 0.31, 0.311)]
    assert statuses == ["wrong", "wrong", "correct", "correct", "wrong"]


def test_a_proportion_given_for_a_percentage_is_named():
    variant = numeric(22.6, unit="%", decimals=1)
    assert judge(variant, "22.6 %").status == "correct"
    assert judge(variant, "0,226").mistake == "proportion for percentage"


def test_letters_functions_and_prose():
    choice, function = first("arm_means"), first("code_oral_dose")
    assert judge(choice, f" ({choice.private.answer.value.lower()}) ").status == "correct"
    assert {judge(choice, typed).status for typed in ("E", "AB", 1)} == {"unreadable"}
    right = function.private.answer.value
    assert judge(function, [*right[:2], 1.01 * right[2]]).status == "wrong"
    assert judge(function, right[:2]).status == "unreadable"
    assert judge(function, [*right[:2], np.nan]).status == "unreadable"
    assert judge(first("two_assumptions"), "The structure.").status == "unmarked"


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_float_is_read_back_exactly(value):
    assert read_number(value) == read_number(repr(value)) == value


@given(st.integers(-500, 500), st.integers(0, 40), st.integers(1, 25), st.integers(0, 99))
def test_pick_gives_short_decimals_in_range(low, steps, step, seed):
    high = low + steps * step
    value = Fraction(str(pick(np.random.default_rng(seed), low / 100, high / 100, step / 100)))
    assert value * 100 in range(low, high + 1, step)


def test_a_seed_fixes_the_variants_and_avoids_the_books():
    found = EXERCISES["duplicated_model"]  # so few variants that chance alone would repeat some
    assert draw(found, 5, "a") == draw(found, 9, "a")[:5] != draw(found, 5, "b")
    public = {variant.public.prompt for variant in published(found)}
    for seed in ("", "practice", "1"):
        assert public.isdisjoint(variant.public.prompt for variant in draw(found, 100, seed))


def test_an_exercise_with_few_variants_can_still_be_set():
    @exercise("Coin", part="1", level="easy", objective="Try")
    def coin(rng):
        side = pick(rng, 1, 2)
        return Numeric(prompt=f"Type {side}.", answer=side, solution="So.")

    assert {variant.private.answer.value for variant in draw(coin, 20, "seed")} == {1, 2}


def test_a_mistake_that_cannot_be_told_from_the_answer_is_refused():
    with pytest.raises(ValueError, match="'near miss' cannot be told from 'the answer'"):
        numeric(1.0, mistakes=[Mistake("near miss", 1.015, "No.")])


def test_an_order_that_is_not_of_the_options_is_refused():
    @exercise("Odd", part="1", level="easy", objective="None")
    def odd(rng):
        wrong = [Mistake("two", "2", "No.")]
        return Choice(prompt="?", answer="1", mistakes=wrong, solution="", order=["1", "3"])

    with pytest.raises(ValueError, match="must list the answer and each wrong option once"):
        draw(odd, 1, "seed")


def test_an_unknown_part_lists_the_parts():
    with pytest.raises(ValueError, match=r"'primer'.*not 'ch1'"):
        for_part("ch1")


def test_the_guides_example_loads_as_a_private_file(tmp_path):
    path = tmp_path / "mine.py"
    example = re.search(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)[1]
    # Renamed, so that following the guide and adding it to the bank does not clash.
    path.write_text(example.replace("loading_dose", "my_own_dose"), encoding="utf-8")
    exercises = with_private([path])
    assert list(exercises) == [*EXERCISES, "my_own_dose"]
    (variant,) = draw(for_part("primer", exercises)[-1], 1, "seed")
    volume, level, target = variant.public.inputs.values()
    assert judge(variant, volume * (target - level)).status == "correct"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "no function in it is decorated"),
        ("x = 1\ndef broken(:", "line 2: SyntaxError"),
        (HEAD + "    return dose", "line 4: NameError"),
        (HEAD + "    return 3", "exercise mine: it must return a Numeric"),
        (HEAD + "    return Numeric(prompt='?', answer=1)", "line 4: TypeError.*solution"),
        (HEAD + "    return Numeric(prompt='?', answer='A', solution='')", "mine: .*one number"),
        (HEAD + "    return Numeric(prompt='?', answer=[1, 2], solution='')", "mine: .*one number"),
        (HEAD + "    return Written(prompt='?', rubric='x', solution='')", "mine: the rubric"),
        (HEAD + "    require(False)", "exercise mine: 500 draws"),
        (HEAD + "    pick(rng, 5, 1)", "line 4: exercise mine: pick needs"),
        (HEAD.replace('"1"', '"9"') + "    pass", "line 2: part must be one of"),
        (HEAD + "    pass\n" + HEAD + "    pass", "line 7: .*mine is defined twice"),
    ],
)
def test_a_faulty_file_is_refused_with_cause_and_place(tmp_path, source, message):
    path = tmp_path / "mine.py"
    path.write_text(source, encoding="utf-8")
    with pytest.raises(ValueError, match=rf"mine\.py.*{message}"):
        load_exercises(path)


def test_a_private_exercise_cannot_replace_one_of_the_books(tmp_path):
    path = tmp_path / "mine.py"
    body = "    return Numeric(prompt='?', answer=1, solution='')"
    path.write_text(HEAD.replace("mine", "half_life") + body, encoding="utf-8")
    with pytest.raises(ValueError, match="half_life is taken"):
        with_private([path])
    with pytest.raises(ValueError, match="existing Python file"):
        with_private([tmp_path / "absent.py"])
