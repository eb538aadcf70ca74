"""Keep together what should not be split across lines, which on a phone are short."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
SHORT_FORMULA = 32  # characters of TeX, which fit a phone's line and so need never break
UNIT = r"(?:h|/h|bpm|mg|µg|kg|L|mL)\b"
BEFORE_UNIT = re.compile(rf"(?<=\d) (?={UNIT})")
IN_RATIO = re.compile(r"(?<=\d) : (?=\d)")
AFTER_LABEL = re.compile(r"\b(Chapter|Lab|Section|Figure|Equation)\s(?=[A-Z]?\d)")
AFTER_MATHS = re.compile(rf"[.,;:?)]+| {UNIT}")
PROSE = nodes.paragraph | nodes.caption | nodes.reference | nodes.strong | nodes.emphasis
# A paragraph of a cell's output: as HTML, or in the JSON that holds an exercise's other numbers.
OUTPUT_PARAGRAPH = re.compile(r"(<|\\u003c)p>.*?\1/p>", re.DOTALL)
CODE = re.compile(r"<pre\b.*?</pre>", re.DOTALL)
# The second form is for code that is not coloured, such as a your-turn's solution.
OPENING_BRACKET = re.compile(r'<span class="p">[^<]*[(\[{]</span>|\w\w\(')
# Browsers take a hyphen for a place to break, even in 1e-05, -0.3 or --out-of.
HYPHENATED = re.compile(r"<[^>]*>|(?P<whole>--\w[\w-]*|-?\b\d[\d.]*(?:e?-\d+)+|-\.?\d[\d.]*)")


def keep_together(app: Sphinx, page: nodes.document, name: str) -> None:
    for text in list(page.findall(nodes.Text)):
        if isinstance(text.parent, PROSE):
            joined = BEFORE_UNIT.sub(NO_BREAK_SPACE, text)
            joined = IN_RATIO.sub(f"{NO_BREAK_SPACE}:{NO_BREAK_SPACE}", joined)
            if not isinstance(text.parent, nodes.strong):  # A caption's label starts its line.
                joined = AFTER_LABEL.sub(rf"\1{NO_BREAK_SPACE}", joined)
            if joined != text:
                text.parent.replace(text, nodes.Text(joined))
    for raw in page.findall(nodes.raw):
        html = raw.astext()
        joined = OUTPUT_PARAGRAPH.sub(lambda found: BEFORE_UNIT.sub(NO_BREAK_SPACE, found[0]), html)
        if joined != html:
            raw[:] = [nodes.Text(joined)]
    # Browsers will start a line with the comma or the unit that follows a formula.
    for maths in list(page.findall(nodes.math)):
        maths["classes"] += ["short"] * (len(maths.astext()) <= SHORT_FORMULA)
        after = maths.next_node(descend=False, siblings=True)
        if isinstance(after, nodes.Text) and (marks := AFTER_MATHS.match(after)):
            pair = nodes.inline(
                "", "", maths.deepcopy(), nodes.Text(marks[0]), classes=["unbroken"]
            )
            index = maths.parent.index(maths)
            maths.parent[index : index + 2] = [pair, nodes.Text(after[marks.end() :])]


def break_code_well(
    app: Sphinx, name: str, template: str, context: dict[str, Any], page: object
) -> None:
    """Let a long line of code wrap after an opening bracket, never inside a number or option."""

    def unbroken(found: re.Match[str]) -> str:
        return f'<span class="unbroken">{found[0]}</span>' if found["whole"] else found[0]

    def mend(code: re.Match[str]) -> str:
        return HYPHENATED.sub(unbroken, OPENING_BRACKET.sub(r"\g<0><wbr>", code[0]))

    if page is not None:
        context["body"] = CODE.sub(mend, context["body"])
