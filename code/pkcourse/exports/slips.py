"""Which mistakes an export names. As in the judge, an answer at one of `Key.bounds` names none."""

from pkcourse.exercise.judge import MESSAGES
from pkcourse.exercise.key import Key
from pkcourse.exercise.variant import Outcome, Variant


def bounds(variant: Variant) -> list[float]:
    return Key.of(variant).bounds if variant.kind == "numeric" else []


def telling(variant: Variant) -> list[Outcome]:
    """The mistakes, less those that come to a bound at the precision that was asked for."""
    ends = bounds(variant)
    decimals = Key.of(variant).decimals if ends else 0
    return [
        slip
        for slip in variant.private.mistakes
        if not any(slip.matches(end) and round(slip.value, decimals) == end for end in ends)
    ]


def wrong_numbers(variant: Variant) -> list[Outcome]:
    """For Moodle, which takes the first match: a bound goes before a mistake that reaches it."""
    slips = telling(variant)
    reached = [end for end in bounds(variant) if any(slip.matches(end) for slip in slips)]
    return [*(Outcome(end, feedback=MESSAGES["wrong"]) for end in reached), *slips]
