"""The PDF of the real book."""

import re
import unicodedata

import pytest
from pypdf import PdfReader

from built_site import BOOK
from pkcourse.site.pdf import write_pdf

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pdf(site, browser, tmp_path_factory):
    return PdfReader(write_pdf(BOOK, site, tmp_path_factory.mktemp("pdf"), browser))


def squeezed(text):
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))  # which undoes ligatures


def headings(outline, depth=2):
    for item in outline:
        if not isinstance(item, list):
            yield item
        elif depth > 1:
            yield from headings(item, depth - 1)


def test_each_entry_of_the_contents_names_the_page_that_its_heading_is_on(pdf):
    # Chromium makes the bookmarks from the headings themselves, not from the contents' links.
    _, *marks = [(it.title, pdf.get_destination_page_number(it)) for it in headings(pdf.outline)]
    front = pdf.pages[1 : marks[0][1]]
    texts = [page.extract_text().removeprefix(str(n)) for n, page in enumerate(front, 2)]
    expected = "".join(f"{title}{page + 1}" for title, page in marks)
    assert len(marks) > 100
    assert squeezed("".join(texts)).replace("Contents", "", 1) == squeezed(expected)
    for title, page in marks[::25]:
        assert squeezed(title) in squeezed(pdf.pages[page].extract_text())


def test_it_is_the_learners_book(pdf):
    titles = " ".join(it.title for it in headings(pdf.outline, depth=1))
    assert "glossary" in titles
    assert "instructors" not in titles and "helper" not in titles


def test_the_contents_are_links_and_no_link_names_a_file_of_this_computer(pdf):
    links = [link.get_object() for page in pdf.pages for link in page.get("/Annots", [])]
    assert links[0]["/Dest"] == "/heading-0"
    assert [link for link in links if link.get("/A", {}).get("/URI", "").startswith("file")] == []
