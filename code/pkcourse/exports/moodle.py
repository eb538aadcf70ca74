"""Moodle XML, through moodle-tools: a category of versions for each question.

Its question classes are called directly. Its YAML front end would skip a question that it
dislikes, and its Markdown would damage the maths.
"""

from collections import defaultdict
from html import escape
from typing import Any
from xml.etree import ElementTree

from jinja2 import Environment, PackageLoader
from loguru import logger
from moodle_tools.questions import create_question

from pkcourse.exercise.judge import MESSAGES
from pkcourse.exercise.variant import Variant
from pkcourse.exports import quiz, slips
from pkcourse.exports.format import Format, Marking, Questions

logger.disable("moodle_tools")  # it would print every question

TYPES = {"numeric": "numerical", "choice": "multiple_choice", "written": "essay"}
REVIEW_OPTIONS = "           Under Review options, show feedback only after the quiz has closed."


def write(name: str, questions: Questions) -> bytes:
    made = []
    for number, pool in questions.items():
        # In a category's path, a slash within a name is written twice.
        category = f"{name}/{quiz.title_with_points(number, pool[0]).replace('/', '//')}"
        for version, variant in enumerate(pool, 1):
            question = create_question(
                TYPES[variant.kind],
                title=escape(f"{quiz.title(number, variant)}, version {version}"),
                category=escape(category) if version == 1 else None,
                question=inert(quiz.prompt_html(variant)),
                general_feedback=inert(quiz.solution_html(variant)),
                grade=variant.points,
                markdown=False,
                table_styling=True,
                **_answer_fields(variant),
            )
            made.append(question)
    return to_xml(made)


def to_xml(questions: list[Any]) -> bytes:
    templates = Environment(
        loader=PackageLoader("moodle_tools.questions"),
        lstrip_blocks=True,
        trim_blocks=True,
        auto_reload=False,
    )
    rendered = [question.to_xml(templates) for question in questions]
    return templates.get_template("quiz.xml.j2").render(questions=rendered).encode()


def read(content: bytes) -> list[list[Marking]]:
    categories: list[list[Marking]] = []
    for question in ElementTree.fromstring(content):
        if question.get("type") == "category":
            categories.append([])
            continue
        answers = question.findall("answer")
        right = [answer.get("fraction") == "100" for answer in answers]
        found: Any = right or None
        if question.get("type") == "numerical":
            found = [
                (float(answer.findtext("text", "")), float(answer.findtext("tolerance", "")), full)
                for answer, full in zip(answers, right, strict=True)
                if answer.findtext("text") != "*"
            ]
        categories[-1].append(Marking(float(question.findtext("defaultgrade", "")), found))
    return categories


def accepts(variant: Variant) -> Any:
    answer = variant.private.answer
    if answer and variant.kind == "numeric":
        outcomes = answer, *slips.wrong_numbers(variant)
        return [(o.value, o.tolerance, o is answer) for o in outcomes]
    return quiz.right_options(variant) or None


def _answer_fields(variant: Variant) -> dict[str, Any]:
    answer = variant.private.answer
    if answer is None:
        return {
            "response_format": "editor",
            "text_response": {"required": True},
            "grader_info": inert(quiz.rubric_html(variant)),
        }
    answers: list[dict[str, Any]]
    if variant.kind == "choice":
        answers = [
            {"answer": inert(text), "points": 100 * right, "feedback": feedback}
            for text, right, feedback in quiz.options_html(variant)
        ]
        return {"answers": answers, "shuffle_answers": not variant.private.is_ordered}
    # Moodle takes the first answer that matches, and a star matches any number.
    answers = [
        {
            "answer": outcome.value,
            "tolerance": outcome.tolerance,
            "points": 100 * (outcome is answer),
            "feedback": escape(outcome.feedback or MESSAGES["correct"]),
        }
        for outcome in (answer, *slips.wrong_numbers(variant))
    ]
    return {"answers": [*answers, {"answer": "*", "points": 0, "feedback": MESSAGES["wrong"]}]}


def inert(html: str) -> str:
    """Keep moodle-tools from opening a file named in text that looks like a CSS background."""
    return html.replace("url('", "url(&#39;")


def advice(name: str, questions: Questions) -> list[str]:
    by_points = defaultdict(list)
    for number, (variant, *_) in sorted(questions.items(), key=lambda item: item[1][0].points):
        by_points[variant.points].append(f"Q{number:02}")
    return [
        "Next:      import it into the quiz's question bank as Moodle XML, then add one random",
        "           question from each category. Moodle marks each out of 1, so set its points:",
        *(f"             {worth:g} for {', '.join(titles)}" for worth, titles in by_points.items()),
        REVIEW_OPTIONS,
        "Quicker:   --to moodle-cloze needs only one random question, and keeps the points.",
    ]


FORMAT = Format(
    name="Moodle",
    path="{name}-moodle.xml",
    versions=quiz.distinct,
    write=write,
    read=read,
    accepts=accepts,
    advice=advice,
)
