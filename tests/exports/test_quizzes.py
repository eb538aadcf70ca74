"""The Moodle and Canvas files, read with a parser that the exports do not use."""

import dataclasses
import re
import zipfile
from html import unescape
from xml.dom import minidom

import nbformat
import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from pkcourse.assignments.assign import assign
from pkcourse.bank import EXERCISES
from pkcourse.exercise import Choice, Function, Mistake, Numeric, exercise
from pkcourse.exercise.judge import judge
from pkcourse.exercise.variant import Outcome
from pkcourse.exports import canvas, export, moodle, slips


def every(node, tag):
    return node.getElementsByTagName(tag)


def text(node, *tags):
    for tag in tags:
        node = every(node, tag)[0]
    return "".join(child.data for child in node.childNodes).strip()


def words(html):
    return BeautifulSoup(html, "html.parser").get_text().strip()


def skeleton(string):
    """Letters and digits alone, which Markdown and HTML have in common."""
    return re.sub(r"[\W_]", "", string)


def asked(variant):
    hint = "Type only the number, with a decimal point and not a comma."
    return skeleton(variant.public.prompt + hint * (variant.kind == "numeric"))


def formulas(markdown):
    return [" ".join(tex.split()) for tex in re.findall(r"\$+([^$]+)\$+", markdown)]


def moodle_pools(folder):
    export(folder, "moodle")
    (path,) = folder.glob("private/*-moodle.xml")
    pools = {}
    for question in every(minidom.parseString(path.read_bytes()), "question"):
        if question.getAttribute("type") == "category":
            pool = pools.setdefault(text(question, "text"), [])
        else:
            pool.append(question)
    return pools


def canvas_files(folder):
    """The settings and the groups, found through the manifest as Canvas finds them."""
    export(folder, "canvas")
    with zipfile.ZipFile(next(folder.glob("private/*-canvas.zip"))) as archive:
        files = every(minidom.parseString(archive.read("imsmanifest.xml")), "file")
        quiz, settings = (minidom.parseString(archive.read(f.getAttribute("href"))) for f in files)
    return settings, every(quiz, "section")[1:]


def carried(key):
    """For each question that a quiz can hold, its versions apart from shuffled options."""
    return [
        list({(v.public.prompt, *sorted(v.public.options)): v for v in pool}.values())
        for pool in key.pools
        if pool[0].kind != "function"
    ]


def canvas_text(html):
    page = BeautifulSoup(html, "html.parser")
    for image in page.select("img.equation_image"):
        image.replace_with(f"${image['data-equation-content']}$")
    return page.get_text()


def test_moodle_has_every_version_answer_tolerance_and_mistake(whole_bank):
    folder, key = whole_bank
    for (category, questions), pool in zip(moodle_pools(folder).items(), carried(key), strict=True):
        assert re.fullmatch(rf"\$module\$/hw/Q\d\d+ .* \({pool[0].points:g} points?\)", category)
        for question, variant in zip(questions, pool, strict=True):
            public, private = variant.public, variant.private
            shown = words(text(question, "questiontext", "text"))
            maths = re.findall(r"\\[(\[](.*?)\\[)\]]", shown, re.S)
            assert skeleton(shown) == asked(variant)
            assert [" ".join(tex.split()) for tex in maths] == formulas(public.prompt)
            assert float(text(question, "defaultgrade")) == variant.points
            answers = every(question, "answer")
            feedback = [words(text(answer, "feedback", "text")) for answer in answers]
            marks = [answer.getAttribute("fraction") for answer in answers]
            assert {m.feedback for m in private.mistakes if variant.kind == "choice"} <= set(
                feedback
            )
            if variant.kind == "numeric":
                wrong = slips.wrong_numbers(variant)
                assert marks == ["100"] + ["0"] * (len(wrong) + 1)
                assert feedback[1:-1] == [mistake.feedback for mistake in wrong]
                assert [
                    (float(text(answer, "text")), float(text(answer, "tolerance")))
                    for answer in answers[:-1]
                ] == [(o.value, o.tolerance) for o in (private.answer, *wrong)]
            elif variant.kind == "choice":
                assert sorted(marks) == ["0"] * len(private.mistakes) + ["100"]
                right = skeleton(words(text(answers[marks.index("100")], "text")))
                assert right == skeleton(public.lettered_options[private.answer.value])
                assert "Answer: <strong>" not in text(question, "generalfeedback", "text")
            else:
                assert question.getAttribute("type") == "essay"
                assert text(question, "graderinfo", "text").count("<li>") == len(private.rubric)


def test_canvas_has_every_version_answer_and_tolerance(whole_bank):
    folder, key = whole_bank
    settings, groups = canvas_files(folder)
    assert text(settings, "hide_results") == "always"
    assert float(text(settings, "points_possible")) == sum(p[0].points for p in carried(key))
    for group, pool in zip(groups, carried(key), strict=True):
        assert text(group, "selection_number") == "1"
        assert float(text(group, "points_per_item")) == pool[0].points
        for item, variant in zip(every(group, "item"), pool, strict=True):
            public, private = variant.public, variant.private
            shown = canvas_text(text(item, "mattext"))
            assert skeleton(shown) == asked(variant)
            assert formulas(shown) == formulas(public.prompt)
            comments = " ".join(words(text(f, "mattext")) for f in every(item, "itemfeedback"))
            assert all(mistake.feedback in comments for mistake in slips.telling(variant))
            if variant.kind == "numeric":
                low, high = float(text(item, "vargte")), float(text(item, "varlte"))
                value, tolerance = private.answer.value, private.answer.tolerance
                assert (low, high) == pytest.approx(
                    (value - tolerance, value + tolerance), abs=2e-4
                )
                assert not any(low <= mistake.value <= high for mistake in private.mistakes)
            elif variant.kind == "choice":
                labels = {x.getAttribute("ident"): x for x in every(item, "response_label")}
                right = labels[text(every(item, "setvar")[0].parentNode, "varequal")]
                assert len(labels) == len(public.options)
                assert skeleton(canvas_text(text(right, "mattext"))) == skeleton(
                    public.lettered_options[private.answer.value]
                )
            else:
                assert text(item, "fieldentry") == "essay_question"


@given(st.floats(-1e4, 1e4), st.integers(1, 10**5), st.sampled_from([-1, 1]), st.integers(-3, 3))
def test_canvas_accepts_the_same_four_decimal_numbers_as_the_key(value, steps, side, offset):
    answer = Outcome(round(value, 6), steps / 1e4)
    low, high = canvas._range(answer)
    typed = round(answer.value + side * answer.tolerance + offset / 1e4, 4)
    assert (low <= typed <= high) == answer.matches(typed) or abs(typed) == 1e-4


@pytest.mark.parametrize("to", ["moodle", "canvas"])
def test_what_a_quiz_cannot_carry_is_named(whole_bank, to):
    folder, key = whole_bank
    named = re.findall(r"Left out: +question (\d+) \((\w+)", "\n".join(export(folder, to)))
    functions = [(str(n), v.id) for n, v in key.questions.items() if v.kind == "function"]
    assert functions and named == functions


AWKWARD = """<b>x</b> & ]]> costs \\$5, `a\\b` background-image: url('missing.png')

```{.python .run}
print("GROUP")
```

$$a < b \\\\ c & d$$"""


@exercise("Dose/weight <&> ]]>", part="1", level="easy", objective="", points=1.5)
def awkward(rng):
    slip = Mistake("sign", -5, "x < y & $5 `z` <i> {~#}")
    return Numeric(prompt=AWKWARD, answer=0.01, mistakes=[slip], solution=AWKWARD)


@exercise("Same prompt", part="1", level="easy", objective="")
def same_prompt(rng):
    wrong = Mistake("big", str(rng.integers(2, 10**6)), "Too big.")
    return Choice(prompt="Which is least?", answer="1", mistakes=[wrong], solution="One.")


@exercise("Only code", part="1", level="easy", objective="")
def only_code(rng):
    def double(x):
        return 2 * x

    return Function(prompt="Double it.", answer=double, probes=[[1]], solution="So.")


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assign(tmp_path / "week 1 & 2", [awkward, same_prompt], "seed", variants=4)
    return tmp_path / "week 1 & 2"


def test_awkward_text_stays_text_in_moodle(small):
    (category, (question,)), (_, choices) = moodle_pools(small).items()
    assert category == "$module$/week 1 & 2/Q01 Dose//weight <&> ]]> (1.5 points)"
    shown = words(text(question, "questiontext", "text"))
    assert shown.startswith("<b>x</b> & ]]> costs $5, a\\b background-image: url('missing.png')")
    assert r"\[a < b \\ c & d\]" in shown
    assert words(text(every(question, "answer")[1], "feedback", "text")).startswith(
        "x < y & $5 `z` <i>"
    )
    assert (text(question, "defaultgrade"), len(choices)) == ("1.5", 4)


def test_moodles_message_gives_the_points(small):
    assert "1 for Q02\n             1.5 for Q01" in "\n".join(export(small, "moodle"))


def cloze_papers(folder):
    """Each paper's parts as (weight, [(right, answer, feedback)]), split up as Moodle does it."""
    export(folder, "moodle-cloze")
    document = minidom.parse(str(next(folder.glob("private/*-cloze.xml"))))
    assert len(every(document, "category")) == 1
    option = re.compile(r"(=|%0%)(.+?)(?<![\\&])#(.*)", re.S)
    for question in every(document, "question")[1:]:
        parts = re.findall(
            r"\{(\d+):[A-Z_]+:(.*?)(?<!\\)\}", text(question, "questiontext", "text"), re.S
        )
        yield [
            (
                int(weight),
                [tuple(map(unescape, option.fullmatch(o).groups())) for o in listed.split("~")],
            )
            for weight, listed in parts
        ]


def test_a_cloze_question_holds_a_whole_quiz_with_its_points(whole_bank):
    folder, key = whole_bank
    pools = [pool for pool in carried(key) if pool[0].kind != "written"]
    papers = list(cloze_papers(folder))
    assert len(papers) == 3
    for version, parts in enumerate(papers):
        for (weight, options), pool in zip(parts, pools, strict=True):
            variant = pool[version % len(pool)]
            answer, mistakes = variant.private.answer, slips.telling(variant)
            (right,) = [shown for mark, shown, _ in options if mark == "="]
            assert weight == variant.points
            assert {m.feedback for m in mistakes} <= {words(said) for *_, said in options}
            if variant.kind == "numeric":
                assert tuple(map(float, right.split(":"))) == (answer.value, answer.tolerance)
            else:
                expected = variant.public.lettered_options[answer.value]
                assert skeleton(words(right)) == skeleton(expected)


def test_awkward_text_and_half_points_survive_in_a_cloze_question(small):
    (weight, options), (other_weight, _) = next(cloze_papers(small))
    assert (weight, other_weight) == (3, 2)
    assert words(options[1][2]) == "x < y & $5 `z` <i> {~#}"


def test_awkward_text_stays_text_in_canvas(small):
    settings, (group, choices) = canvas_files(small)
    assert group.getAttribute("title") == "Q01 Dose/weight <&> ]]>"
    shown = canvas_text(text(group, "mattext"))
    assert shown.startswith("<b>x</b> & ]]> costs $5, a\\b background-image: url('missing.png')")
    assert 'print("GROUP")\n' in shown and r"$a < b \\ c & d$" in shown
    assert (text(group, "vargte"), text(group, "varlte")) == ("-0.0001", "0.0200")
    assert (text(settings, "points_possible"), len(every(choices, "item"))) == ("2.5", 4)


@pytest.mark.parametrize("to", ["moodle", "moodle-cloze", "canvas", "nbgrader"])
def test_exports_stay_private_and_can_be_repeated(small, to):
    before = set(small.parent.rglob("*"))
    assert export(small, to) == export(small, to)
    assert {path.parent for path in set(small.parent.rglob("*")) - before} == {small / "private"}


def test_an_edited_export_is_kept(small):
    export(small, "nbgrader")
    (path,) = small.glob("private/*.ipynb")
    path.write_text("my edits", encoding="utf-8")
    assert "had been edited" in "".join(export(small, "nbgrader"))
    assert path.with_stem(f"{path.stem}-edited-1").read_text(encoding="utf-8") == "my edits"


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (rb'<question type="multichoice">.*?</question>', b"", "3 versions, not 4"),
        (rb'<question type="category">(?!.*"category").*', b"</quiz>", "1 questions, not 2"),
        (rb"<tolerance>.*?</tolerance>", b"<tolerance>0</tolerance>", r"question 1 \(awkward\)"),
        (rb'fraction="100"', b'fraction="0"', r"question 1 \(awkward\)"),
        (rb"Too big", b"\x0c", "control character"),
    ],
)
def test_an_export_that_differs_from_the_key_is_refused(
    small, monkeypatch, pattern, replacement, message
):
    def faulty(*arguments):
        return re.sub(pattern, replacement, moodle.write(*arguments), count=1, flags=re.S)

    monkeypatch.setattr(moodle, "FORMAT", dataclasses.replace(moodle.FORMAT, write=faulty))
    with pytest.raises(ValueError, match=message):
        export(small, "moodle")
    assert not list(small.glob("private/*.xml"))


def test_mistakes_of_the_user_are_explained(tmp_path):
    assign(tmp_path / "hw", [only_code], "seed")
    with pytest.raises(ValueError, match=r"(?s)Canvas can carry none of hw.*only_code"):
        export(tmp_path / "hw", "canvas")
    with pytest.raises(ValueError, match="Choose from moodle"):
        export(tmp_path / "hw", "blackboard")
    with pytest.raises(ValueError, match="pkcourse assign"):
        export(tmp_path / "hw2", "moodle")


@pytest.mark.parametrize(("unit", "scale", "decimals"), [("", 1, 3), ("%", 100, 1)])
def test_no_export_names_a_mistake_for_an_answer_at_a_bound(tmp_path, unit, scale, decimals):
    """The last mistake is not at a bound, but its tolerance reaches one."""
    values = {"Nought.": 0.0002, "Whole.": 1, "Half.": 0.5, "Nearly.": 0.999}

    @exercise("Bounds", part="1", level="easy", objective="")
    def bounded(rng):
        mistakes = [Mistake(text, value * scale, text) for text, value in values.items()]
        del mistakes[1 if unit else 3]  # they are too near each other for one question
        return Numeric(
            prompt="How likely?", answer=0.25 * scale, unit=unit, decimals=decimals,
            mistakes=mistakes, solution="So.",
        )  # fmt: skip

    folder = tmp_path / "hw"
    variant = assign(folder, [bounded], "seed", variants=1).questions[1]
    ((question,),) = moodle_pools(folder).values()
    *ranges, (_, _, otherwise) = [
        (
            text(a, "text"),
            every(a, "tolerance") and text(a, "tolerance"),
            text(a, "feedback", "text"),
        )
        for a in every(question, "answer")
    ]
    ((_, options),) = next(cloze_papers(folder))
    cloze = [(*shown.split(":"), said) for _, shown, said in options[:-1]]
    export(folder, "nbgrader")
    _, setup, *_, test = nbformat.read(folder / "private/hw-nbgrader.ipynb", 4).cells

    def named(feedback):
        return [text for text in values if text in feedback]

    for typed in (0, scale, 0.5 * scale, 0.999 * scale if unit else 0.7):
        expected = named(judge(variant, typed).feedback)
        assert bool(expected) == (typed not in (0, scale, 0.7))
        for rows in (ranges, cloze):
            hits = (said for x, reach, said in rows if abs(typed - float(x)) <= float(reach) + 1e-9)
            assert named(next(hits, otherwise)) == expected
        with pytest.raises(AssertionError) as failure:
            exec(f"{setup.source}\n{test.source}", {"answer_1": typed})
        assert named(str(failure.value)) == expected
    (group,) = canvas_files(folder)[1]
    assert named(group.toxml()) == ["Half.", "Nearly."][: 2 if unit else 1]


@pytest.mark.parametrize(
    ("name", "shuffles"), [("week_of_the_next_level", False), ("alert_decision", True)]
)
def test_moodle_shuffles_only_options_with_no_natural_order(tmp_path, name, shuffles):
    assign(folder := tmp_path / "hw", [EXERCISES[name]], "a seed", 2)
    ((question, _),) = moodle_pools(folder).values()
    assert (text(question, "shuffleanswers").lower() in ("true", "1")) == shuffles
    export(folder, "moodle-cloze")
    cloze = next(folder.glob("private/*-cloze.xml")).read_text(encoding="utf-8")
    assert (":MULTICHOICE_VS:" if shuffles else ":MULTICHOICE_V:") in cloze
