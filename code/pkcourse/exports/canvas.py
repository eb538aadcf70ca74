"""A Canvas QTI zip, through text2qti: a pick-one group of versions for each question."""

import io
import math
import re
import zipfile
from html import escape, unescape
from typing import Any
from xml.etree import ElementTree

from text2qti.config import Config
from text2qti.err import Text2qtiError
from text2qti.markdown import Markdown
from text2qti.qti import QTI
from text2qti.quiz import GroupStart, Quiz

from pkcourse.exercise.variant import Outcome, Variant
from pkcourse.exports import quiz, slips
from pkcourse.exports.format import Format, Marking, Questions

# Never loaded from the user's settings file, which could turn on code blocks or Pandoc.
CONFIG = Config(run_code_blocks=False, pandoc_mathml=False)
MATHS = re.compile(r'(class="math [a-z]+">)\s*\\[(\[]([^<]*)\\[)\]]\s*(?=<)')
STEPS = 10_000  # text2qti writes numbers to four decimal places


class FinishedHtml(Markdown):
    """Leaves HTML alone. Parsing it again as Markdown would take most of the export's time."""

    def md_to_html(self, markdown_string: str, strip_p_tags: bool = False) -> str:
        return markdown_string


CONVERTER = FinishedHtml(CONFIG)


class HtmlQuiz(Quiz):
    """A quiz that uses our converter in place of the one that it makes for itself."""

    md = property(lambda self: CONVERTER, lambda self, its_own: None)


def write(name: str, questions: Questions) -> bytes:
    # Hidden results keep the first to finish from passing the solutions round.
    lines = [f"Quiz title: {name}", "Shuffle answers: true", "Show correct answers: false"]
    for number, pool in questions.items():
        lines += ["GROUP", "pick: 1"]
        for version, variant in enumerate(pool, 1):
            lines += _question_lines(number, version, variant)
        lines.append("END_GROUP")
    try:
        parsed = HtmlQuiz("\n".join(lines), config=CONFIG)
    except Text2qtiError as error:
        raise ValueError(f"text2qti could not write the quiz: {error}") from error

    # Its text format has no way to name a group, or to give one a fraction of a point.
    groups = [item.group for item in parsed.questions_and_delims if isinstance(item, GroupStart)]
    for group, (number, (variant, *_)) in zip(groups, questions.items(), strict=True):
        group.title_xml = escape(quiz.title(number, variant))
        group.points_per_question = variant.points
        for question in group.questions:
            question.points_possible = variant.points
    parsed.points_possible = sum(group.points_per_question for group in groups)
    return QTI(parsed).zip_bytes()


def read(content: bytes) -> list[list[Marking]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        (path,) = (name for name in archive.namelist() if "/text2qti_assessment" in name)
        root = ElementTree.fromstring(archive.read(path))
    groups = []
    for group in root.iterfind(".//{*}section/{*}section"):
        points = float(group.findtext(".//{*}points_per_item", ""))
        groups.append([Marking(points, _accepted(item)) for item in group.iterfind("{*}item")])
    return groups


def accepts(variant: Variant) -> Any:
    if variant.private.answer and variant.kind == "numeric":
        return _range(variant.private.answer)
    return quiz.right_options(variant) or None


def _accepted(item: ElementTree.Element) -> Any:
    scoring = item.find(".//{*}respcondition[{*}setvar]")
    if scoring is None:
        return None
    if right := scoring.findtext(".//{*}varequal"):
        return [label.get("ident") == right for label in item.iterfind(".//{*}response_label")]
    return tuple(float(scoring.findtext(f".//{{*}}{end}", "")) for end in ("vargte", "varlte"))


def _range(answer: Outcome) -> tuple[float, float]:
    """The least and greatest four-decimal numbers that the key accepts.

    text2qti refuses an end of zero, which therefore moves one step outwards.

    >>> _range(Outcome(3.134159, 0.01)), _range(Outcome(0.1, 0.1))
    ((3.1242, 3.1441), (-0.0001, 0.2))
    """
    low = math.ceil(round((answer.value - answer.tolerance) * STEPS, 6))
    high = math.floor(round((answer.value + answer.tolerance) * STEPS, 6))
    return (low or -1) / STEPS, (high or 1) / STEPS


def _question_lines(number: int, version: int, variant: Variant) -> list[str]:
    # The label keeps apart versions with the same prompt, which text2qti would call duplicates.
    prompt = f'<div data-version="{number}.{version}">{quiz.prompt_html(variant)}</div>'
    title = " ".join(quiz.title(number, variant).split())
    lines = [f"Title: {title}, version {version}", f"1. {_verbatim(prompt)}"]
    solution, answer = quiz.solution_html(variant), variant.private.answer
    if answer is None:
        return [*lines, f"... {_verbatim(solution + quiz.rubric_html(variant))}", "____"]
    lines.append(f"... {_verbatim(solution)}")
    if variant.kind == "choice":
        for text, right, feedback in quiz.options_html(variant):
            lines.append(f"{'*' * right}a) {_verbatim(text)}")
            if feedback:
                lines.append(f"... {_verbatim(feedback)}")
        return lines
    # text2qti has one comment for all wrong numbers, so that comment lists the mistakes.
    if listed := "".join(
        f"<li>If you got about {mistake.value:g}: {escape(mistake.feedback)}</li>"
        for mistake in slips.telling(variant)
    ):
        lines.append(f"- {_verbatim(f'<ul>{listed}</ul>')}")
    return [*lines, "= [{}, {}]".format(*_range(answer))]


def _verbatim(html: str) -> str:
    """One line of HTML that text2qti passes through, with maths as Canvas's equation images."""

    def image(maths: re.Match[str]) -> str:
        return maths[1] + CONVERTER.latex_to_canvas_img(" ".join(unescape(maths[2]).split()))

    return f"<div>{MATHS.sub(image, html)}</div>".replace("\n", "&#10;")


FORMAT = Format(
    name="Canvas",
    path="{name}-canvas.zip",
    versions=quiz.distinct,
    write=write,
    read=read,
    accepts=accepts,
    advice=lambda name, questions: [
        "Next:      in the course's Settings choose Import Course Content, then QTI .zip file.",
        "           Results are hidden: let students see their responses after the deadline.",
    ],
)
