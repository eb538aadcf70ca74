"""Moodle XML in which each version of the whole quiz is one Embedded answers (Cloze) question.

Moodle XML cannot describe a quiz, and a random question is always added with a mark of 1. Inside
a Cloze question the parts keep their points, and there is only one random question to add.
"""

import math
import re
from fractions import Fraction
from html import escape
from typing import Any
from xml.etree import ElementTree

from moodle_tools.questions import create_question

from pkcourse.assignments.notebook import counted
from pkcourse.exercise.judge import MESSAGES
from pkcourse.exercise.variant import Variant
from pkcourse.exports import moodle, quiz, slips
from pkcourse.exports.format import Format, Marking, Questions

PART = re.compile(r"\{(\d+):(NUMERICAL|MULTICHOICE_VS?):([^}]*)\}")
# Moodle decodes entities once it has split a part up. A # after an & is not a separator.
SPECIAL = str.maketrans({character: f"&#{ord(character)};" for character in "&#~{}\\"})


def write(name: str, questions: Questions) -> bytes:
    points = [pool[0].points for pool in questions.values()]
    scale = math.lcm(*(Fraction(str(worth)).denominator for worth in points))  # weights are whole
    category = f"{name}/Whole quiz ({counted(sum(points), 'point')})"
    papers = []
    for version in range(max(map(len, questions.values()))):
        asked, solved = "", ""
        for number, pool in questions.items():
            variant = pool[version % len(pool)]
            heading = f"<h4>{escape(quiz.title_with_points(number, variant))}</h4>"
            prompt = quiz.prompt_html(variant).replace("{", "&#123;")
            asked += f"{heading}{prompt}<div>{_part(variant, scale)}</div>"
            solved += heading + quiz.solution_html(variant)
        paper = create_question(
            "cloze",
            title=escape(f"{name}, version {version + 1}"),
            category=None if version else escape(category),
            question=moodle.inert(asked),
            general_feedback=moodle.inert(solved),
            grade=sum(points),
            markdown=False,
            table_styling=True,
        )
        papers.append(paper)
    return moodle.to_xml(papers)


def read(content: bytes) -> list[list[Marking]]:
    """Each question's different versions, in the order in which they first appear."""
    found: list[dict[str, Marking]] = []
    for paper in ElementTree.fromstring(content).iterfind("question[@type='cloze']"):
        sections = paper.findtext("questiontext/text", "").split("<h4>Q")[1:]
        parts = [PART.findall(section)[0] for section in sections]
        per_weight = float(paper.findtext("defaultgrade", "")) / sum(int(p[0]) for p in parts)
        found = found or [{} for _ in sections]
        for versions, section, (weight, kind, options) in zip(found, sections, parts, strict=True):
            versions[section] = Marking(
                round(int(weight) * per_weight, 9), _accepted(kind, options)
            )
    return [list(versions.values()) for versions in found]


def _accepted(kind: str, options: str) -> Any:
    answers = [(option.startswith("="), option.partition("#")[0]) for option in options.split("~")]
    if kind != "NUMERICAL":
        return [right for right, _ in answers]
    numbers = [(text.removeprefix("=").removeprefix("%0%"), right) for right, text in answers[:-1]]
    return [(*map(float, text.split(":")), right) for text, right in numbers]


def _part(variant: Variant, scale: int) -> str:
    answer = variant.private.answer
    if answer and variant.kind == "numeric":
        kind = "NUMERICAL"
        options = [
            (f"{o.value}:{o.tolerance}", o is answer, escape(o.feedback))
            for o in (answer, *slips.wrong_numbers(variant))
        ]
        options.append(("*", False, MESSAGES["wrong"]))
    else:
        kind = "MULTICHOICE_V" if variant.private.is_ordered else "MULTICHOICE_VS"
        options = quiz.options_html(variant)
    listed = "~".join(
        f"{'=' if right else '%0%'}{text.translate(SPECIAL)}"
        f"#{(feedback or MESSAGES['correct']).translate(SPECIAL)}"
        for text, right, feedback in options
    )
    return f"{{{round(variant.points * scale)}:{kind}:{listed}}}"


def advice(name: str, questions: Questions) -> list[str]:
    points = sum(pool[0].points for pool in questions.values())
    return [
        "Next:      import it into the quiz's question bank as Moodle XML, add ONE random question",
        f"           from its category, and change that question's mark from 1 to {points:g}.",
        moodle.REVIEW_OPTIONS,
    ]


FORMAT = Format(
    name="Moodle's Cloze question",
    path="{name}-moodle-cloze.xml",
    versions=quiz.distinct,
    write=write,
    read=read,
    accepts=moodle.accepts,
    advice=advice,
    cannot_mark=("function", "written"),
)
