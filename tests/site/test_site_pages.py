"""Every page of the real book, in a browser."""

import gzip
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from browser import DESKTOP, PHONE
from built_site import BOOK
from pkcourse.bank import for_part
from pkcourse.exercise import PARTS
from visiting import PAGES, visit

FIRST_VIEW_BYTES = 700_000

OPEN_EVERYTHING = """async () => {
    document.querySelectorAll("article details").forEach(details => details.open = true);
    await document.fonts.ready;
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
# Whatever sticks out of the screen must be inside a box that scrolls.
CLIPPED = """() => {
    const scrolls = node => node.tagName !== "ARTICLE" && (
        /auto|scroll/.test(getComputedStyle(node).overflowX) || scrolls(node.parentElement));
    return [...document.querySelectorAll("article :not(svg *, .katex-mathml *)")]
        .filter(node => {
            const box = node.getBoundingClientRect();
            return box.width && (box.right > 391 || box.left < -1) && !scrolls(node.parentElement);
        })
        .map(node => node.outerHTML.slice(0, 120));
}"""
# Names and numbers in code, and in what it prints, that are split between two lines.
SPLIT = r"""() => [...document.querySelectorAll("article :is(pre, code, dt, .pk-explorer-readout)")]
    .flatMap(box => {
        const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), split = [];
        for (let text; (text = texts.nextNode()); )
            for (const token of text.data.matchAll(/-?\d[\d.]*(e[-+]?\d+)?\b|\w+/g)) {
                const range = new Range();
                range.setStart(text, token.index);
                range.setEnd(text, token.index + token[0].length);
                const tops = [...range.getClientRects()].map(it => it.top);
                if (Math.max(...tops) - Math.min(...tops) > 5) split.push(token[0]);
            }
        return split;
    })"""
# Explorers that, with their longest read-out, overrun the screen below its header or have had to
# shrink their figure to under three quarters.
CRAMPED = """() => [...document.querySelectorAll(".pk-explorer")].filter(box => {
    const room = innerHeight - document.querySelector(".bd-header-article").offsetHeight;
    const svg = box.querySelector("svg"), { width, height } = svg.viewBox.baseVal;
    return box.scrollHeight > room || svg.clientHeight / svg.clientWidth < 0.75 * height / width;
}).map(box => box.closest("figure").id)"""
# Steps through every set of numbers, and returns any maths that was left as TeX.
UNRENDERED = """(cards) => cards.flatMap((card) => {
    const renew = card.querySelector("button[type=button]");
    const raw = [];
    do {
        renew?.click();
        for (const span of card.querySelectorAll(".math"))
            if (!span.querySelector(".katex")) raw.push(span.textContent);
    } while (renew && !card.querySelector(".pk-set").textContent.includes("Set 1 of"));
    return raw;
})"""
PART_OF = {
    page: part
    for part in PARTS
    for page in PAGES
    if page.startswith(f"chapters/{'ch' * part.isdigit()}{part}")
}


def test_every_part_of_the_bank_has_its_page():
    assert sorted(PART_OF.values()) == sorted(PARTS)


def serious_violations(page):
    options = {"resultTypes": ["violations"], "preload": False}  # Preloading makes requests.
    results = Axe().run(page, options=options)
    return [
        (violation["id"], [node["html"][:150] for node in violation["nodes"][:3]])
        for violation in results.response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("name", [*PAGES, "search.html"])
def test_on_a_desktop_from_a_sub_path_in_the_light_theme(browser, site, served, name):
    with visit(browser, served, name, color_scheme="light", **DESKTOP) as (page, requests):
        paths = {urlsplit(url.removeprefix(served)).path for url in requests if served in url}
        weight = sum(len(gzip.compress((site / path).read_bytes(), 6)) for path in paths)
        print(f"{name}: {weight} bytes gzipped at first view")
        assert weight <= FIRST_VIEW_BYTES
        assert ("passages.js" in paths) == (name == "search.html")
        page.evaluate(OPEN_EVERYTHING)
        assert page.locator("article .math:not(:has(.katex)), .katex-error").all_inner_texts() == []
        if name in PART_OF:
            cards = page.locator(".pk-exercise")
            assert cards.count() == len(for_part(PART_OF[name]))
            assert cards.evaluate_all(UNRENDERED) == []


@pytest.mark.parametrize("name", [*PAGES, "search.html"])
def test_on_a_phone_from_disk_in_the_dark_theme(browser, on_disk, name):
    with visit(browser, on_disk, name, color_scheme="dark", **PHONE) as (page, _):
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
        page.evaluate(OPEN_EVERYTHING)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.evaluate(CLIPPED) == []
        assert page.evaluate(SPLIT) == []
        assert page.evaluate(CRAMPED) == []
        links = page.eval_on_selector_all("a[href], img", "all => all.map(it => it.href ?? it.src)")
        files = {url2pathname(urlsplit(link).path) for link in links if link.startswith("file:")}
        assert [path for path in files if not (BOOK / path).is_file()] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [*PAGES, "search.html"])
@pytest.mark.parametrize(("theme", "device"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_rule_of_accessibility_on_the_whole_page(browser, served, name, theme, device):
    with visit(browser, served, name, color_scheme=theme, **device) as (page, _):
        page.evaluate(OPEN_EVERYTHING)
        assert serious_violations(page) == []


def test_the_page_checks_notice_clipping_poor_contrast_and_split_names(browser, on_disk):
    with visit(browser, on_disk, PAGES[0], **PHONE) as (page, _):
        paragraph = page.locator("article p").first
        paragraph.evaluate("p => p.style = 'color: #ccc'")
        assert [rule for rule, _ in serious_violations(page)] == ["color-contrast"]
        paragraph.evaluate("p => p.style = 'width: 500px'")
        assert page.evaluate(CLIPPED)
        page.add_style_tag(content="pre { overflow-wrap: anywhere !important; width: 5em; }")
        assert "import" in page.evaluate(SPLIT)


def test_the_front_door_and_the_phone_menu_lead_to_the_pages(browser, served):
    with visit(browser, served, PAGES[-1], **PHONE) as (page, _):
        page.goto(served)
        page.wait_for_url(served + PAGES[0])
        last = page.locator(".bd-docs-nav a").last
        expect(last).not_to_be_in_viewport()
        page.locator(".primary-toggle:visible").tap()
        last.tap()
        page.wait_for_url(served + PAGES[-1])
