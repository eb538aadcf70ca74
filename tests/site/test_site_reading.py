"""Finding one's place, the keyboard and printing, on the real primer."""

import doctest
import re

import pytest
from playwright.sync_api import expect

import pkforecast as pk
from browser import BLOCK_STORAGE, DESKTOP, PHONE
from visiting import NUMERIC, PAGES, PRIMER, visit

# The darkest background and the palest text that a printer would be given, as sums of R, G and B.
EXTREMES = """() => {
    const sum = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce((a, b) => a + +b, 0);
    const styles = [document.body, ...document.querySelectorAll("article :is(p, h2, pre, td)")]
        .map(element => getComputedStyle(element));
    const painted = styles.map(it => it.backgroundColor).filter(it => it.startsWith("rgb("));
    return [Math.min(...painted.map(sum)), Math.max(...styles.map(it => sum(it.color)))];
}"""
# Controls that look the same, or are not there to see, once the keyboard has given them the focus.
UNMARKED = """controls => controls.filter(control => {
    const look = () => ["outline", "boxShadow"].map(name => getComputedStyle(control)[name]).join();
    const before = look();
    control.focus();
    if (document.activeElement !== control) return false;
    const { outlineStyle, boxShadow, opacity } = getComputedStyle(control);
    const ringless = outlineStyle === "none" && boxShadow === "none";
    return look() === before || ringless || opacity === "0";
}).map(control => control.outerHTML.slice(0, 100))"""


@pytest.fixture(scope="module")
def page(browser, served):
    options = {"color_scheme": "dark", "permissions": ["clipboard-read"]}
    with visit(browser, served, PRIMER, **options, **DESKTOP) as (page, _):
        yield page


def test_the_contents_follow_the_reader_up_through_the_middle_of_each_section(page):
    for link in reversed(page.locator(".bd-toc-nav > ul > li > a").all()[:-1]):
        page.evaluate(
            """id => {
                const { top, height } = document.getElementById(id).getBoundingClientRect();
                scrollBy(0, top + height / 2 - 100);
            }""",
            link.get_attribute("href")[1:],
        )
        expect(link.locator("..")).to_have_class(re.compile("active"))
        expect(page.locator(".bd-toc-nav [aria-current]")).to_have_count(1)


def test_every_control_shows_its_focus(page):
    page.add_style_tag(content="* { transition: none !important; }")
    page.keyboard.press("Tab")  # Browsers show the focus only to those who use the keyboard.
    page.locator(":focus").blur()
    controls = page.locator(":is(a[href], button, input, summary):visible")
    assert controls.evaluate_all(UNMARKED) == []


@pytest.mark.parametrize("close", ["Escape", "Control+k", "click"])
def test_search_keeps_tab_inside_it_and_gives_the_focus_back(page, close):
    link = page.locator("article p a.reference").nth(5)
    field = page.locator(".search-button__wrapper input")
    link.focus()
    place = page.evaluate("scrollY")
    for key in "Control+k", "Tab", "Shift+Tab":
        page.keyboard.press(key)
        expect(field).to_be_focused()
    page.mouse.click(5, 700) if close == "click" else page.keyboard.press(close)
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == place


@pytest.mark.parametrize("width", [1280, 800])
def test_the_pages_contents_are_two_tabs_from_its_top(browser, served, width):
    with visit(browser, served, PRIMER, viewport={"width": width, "height": 800}) as (page, _):
        for key in "Tab", "Tab", "Enter":
            page.keyboard.press(key)
        expect(page.locator(".bd-toc-nav a").first).to_be_focused()
        expect(page.locator(".bd-toc-nav a").first).to_be_in_viewport()


def test_focusing_the_header_leaves_the_page_where_it_is(page):
    page.evaluate("scrollTo(0, 3000)")
    page.get_by_role("button", name="Download").focus()
    assert page.evaluate("scrollY") == 3000


def test_copying_code_keeps_the_focus_and_copies_it_whole(page):
    button = page.locator(".copybtn:visible").first
    button.press("Enter")
    expect(button).to_be_focused()
    code = button.evaluate("button => button.previousElementSibling.textContent")
    assert page.evaluate("navigator.clipboard.readText()") == code.removesuffix("\n")


def test_copying_an_example_of_the_reference_takes_its_code_alone(browser, served):
    options = {"permissions": ["clipboard-read"], **DESKTOP}
    with visit(browser, served, "chapters/reference.html", **options) as (page, _):
        example = page.locator(".doctest", has_text="paths = fit.trajectories")
        example.locator(".copybtn").press("Enter")
        copied = page.evaluate("navigator.clipboard.readText()")
    steps = doctest.DocTestParser().get_examples(pk.Fit.trajectories.__doc__)
    assert copied.strip() == "".join(step.source for step in steps).strip()


@pytest.mark.parametrize("mode", ["auto", "dark"])
def test_a_dark_page_prints_dark_on_white_and_then_is_dark_again(page, mode):
    page.evaluate("mode => document.documentElement.dataset.mode = mode", mode)
    on_screen = page.evaluate(EXTREMES)
    assert on_screen[0] < 150 and on_screen[1] > 600
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = ({EXTREMES})())")
    page.pdf(page_ranges="1")
    background, text = page.evaluate("printed")
    assert background > 700 and text < 300
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("article details[open]")).to_have_count(0)


def test_the_menu_shows_the_progress_made_on_another_page(page, served):
    page.locator(f"#exercise-{NUMERIC.id} input").fill(str(NUMERIC.private.answer.value))
    page.keyboard.press("Enter")
    total = page.locator(".pk-exercise, .pk-turn").count()
    other = page.context.new_page()
    other.goto(served + PAGES[-1])
    expect(other.locator(".bd-docs-nav a:has(.pk-tally)")).to_have_text(
        re.compile(f"Primer.*1/{total} done")
    )


def test_on_a_phone_with_storage_blocked_the_drawer_closes_on_the_chosen_section(browser, served):
    with browser.new_context(color_scheme="dark", **PHONE) as context:
        context.add_init_script(BLOCK_STORAGE)
        page = context.new_page()
        page.goto(served + PRIMER)
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        page.locator(".secondary-toggle:visible").tap()
        link = page.locator(".bd-toc-nav > ul > li > a").nth(3)
        link.tap()
        expect(link).not_to_be_in_viewport()
        expect(page.locator(":target > h2")).to_be_in_viewport()
        expect(link).to_have_attribute("aria-current", "location")
