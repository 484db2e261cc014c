"""The HTML page in real Chromium."""

import shutil
from dataclasses import fields, replace
from functools import cache

import pytest
from test_formats import ARABIC, MARKDOWN, REPORT

from footnoted.evidence.records import Fact, Round, Search, Source
from footnoted.report.formats.rendering import render

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DEVICES = {
    "desktop": {},
    "phone": {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True},
    "no scripts": {"java_script_enabled": False},
}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on PATH")


@pytest.fixture(scope="module")
def tab():
    """One tab for each kind of device, kept between tests since opening one is slow."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield cache(lambda device: browser.new_page(**DEVICES[device]))


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a report from a file. Any other request, script error or breach of the policy fails the test."""
    file, trouble = tmp_path / "report.html", []

    def open_page(report=REPORT, device="desktop"):
        file.write_bytes(render(report, "html"))
        page = tab(device)
        page.emulate_media(media="screen", color_scheme="light")
        page.mouse.move(0, 0)
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.goto(file.as_uri())
        page.trouble = trouble
        return page

    yield open_page
    assert trouble == []


def style(page, selector, name):
    return page.locator(selector).first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def assert_card_in_view(page):
    box, view = page.locator(".card").bounding_box(), page.viewport_size
    assert 0 <= box["x"] <= view["width"] - box["width"] and 0 <= box["y"] <= view["height"] - box["height"]


def test_hover_shows_the_quote_in_context_and_the_pointer_can_reach_it(visit):
    page = visit()
    card = page.locator(".card")
    page.hover("a.cite")
    assert card.inner_text().split("\n\n") == [
        "Plant A",
        "Grid News · 2024-03-01",
        "History",
        "Work ran late. The plant opened in 2019. … It makes 65 MW. More came.",
        "Open the passage",
    ]
    assert card.locator("mark").all_inner_texts() == ["The plant opened in 2019.", "It makes 65 MW."]
    assert card.locator("a").get_attribute("href").startswith("https://example.org/a#:~:text=")

    link = card.locator("a").bounding_box()
    page.mouse.move(link["x"] + 5, link["y"] + 5, steps=4)
    page.wait_for_timeout(350)  # Longer than a card outlives the pointer.
    assert card.is_visible()
    page.mouse.move(1, 1)
    card.wait_for(state="detached")


def test_the_keyboard_opens_enters_and_closes_a_card(visit):
    page = visit()
    card, citation = page.locator(".card"), page.locator("a.cite").nth(1)
    citation.focus()
    assert card.locator("mark").all_inner_texts() == ["B | 40", "It is large."]
    assert all(part in card.inner_text() for part in ("undated · snippet only", "Plant | MW", "Capacity"))
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Open page 4"
    assert page.locator(":focus").get_attribute("href") == "file:///docs/annual%20report.pdf#page=4"
    page.keyboard.press("Escape")
    assert card.count() == 0 and page.locator(":focus").get_attribute("href") == "#q4-9"
    page.keyboard.press("Enter")
    assert card.is_visible() and citation.get_attribute("aria-expanded") == "true"


def test_on_a_phone_tables_scroll_and_a_tapped_card_stays_in_view(visit):
    facts = [replace(fact, before="Earlier words. " * 90) for fact in REPORT.facts]
    page = visit(replace(REPORT, facts=facts, markdown_report=MARKDOWN + "\n" + "x" * 200), "phone")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator(".wide").evaluate("table => table.scrollWidth > table.clientWidth")
    for citation in (page.locator("a.cite").first, page.locator("td a.cite").last):
        citation.tap()
        assert_card_in_view(page)
        card, quote = page.locator(".card").bounding_box(), page.locator(".card mark").first.bounding_box()
        assert card["y"] < quote["y"] < card["y"] + card["height"]
        page.touchscreen.tap(3, 300)
        assert page.locator(".card").count() == 0


def test_without_javascript_a_citation_jumps_to_its_quote(visit):
    page = visit(device="no scripts")
    page.locator("a.cite").nth(1).click()
    assert "B | 40" in page.locator("p:has(> :target)").inner_text()


def test_the_research_picture_shows_rounds_sources_failures_and_gaps(visit):
    page = visit()
    assert page.locator(".round h3").all_inner_texts() == ["Round 1 1 new fact", "Round 2 2 new facts"]
    assert [search.split("\n\n") for search in page.locator(".search").all_inner_texts()] == [
        ["plant opening dates", "[1] Plant A cited\nPlant C not cited"],
        ["plant output", "Search failed: the provider refused"],
        ["output of B", "[2] Annual report cited"],
        ["B in MW", "Nothing was read"],
    ]
    assert page.locator(".gaps li").all_inner_texts() == ["The output of B"]


def test_dark_mode_is_dark_but_prints_on_white_with_addresses(visit):
    page = visit()
    page.emulate_media(color_scheme="dark")
    assert style(page, "body", "backgroundColor") == "rgb(23, 24, 27)"
    page.locator("a.cite").first.focus()
    page.emulate_media(media="print")
    assert style(page, "body", "backgroundColor") == "rgb(255, 255, 255)"
    assert not page.locator(".card").is_visible() and not page.locator("nav").is_visible()
    address = page.locator("ol a").first.evaluate("link => getComputedStyle(link, '::after').content")
    assert "<https://example.org/a>" in address


def test_an_arabic_report_runs_right_to_left_but_its_english_quotes_do_not(visit):
    page = visit(ARABIC, "phone")
    directions = [style(page, part, "direction") for part in ("h1", "article p", "table", "li li p")]
    assert directions == ["rtl", "rtl", "rtl", "ltr"]
    page.tap("a.cite")
    assert_card_in_view(page)
    assert style(page, ".card blockquote", "direction") == "ltr"


def test_text_in_every_field_stays_text(visit, serve):
    server = serve(lambda request: "")
    text = f"\"'></title></template></script><img src={server.url}><script>console.log(1)</script><!-- $body"

    def filled(record, **changes):
        texts = {each.name: text for each in fields(record) if isinstance(getattr(record, each.name), str)}
        return replace(record, **texts | changes)

    urls = ["javascript:console.log(2)", f"{server.url}/{text}"]
    report = filled(
        REPORT,
        markdown_report=f'## {text}\n\n{text} [[1]](#q1-2) ![a]({server.url})\n\n<a id="q1-2"></a>`{text}`',
        sources=[filled(Source(number, "", ""), url=url) for number, url in enumerate(urls, 1)],
        facts=[filled(Fact("", "", "", number), id=f"F{number}", heading=f"{text} 2") for number in (1, 2)],
        rounds=[Round([Search(text, [*urls, text], text)], gaps=[text])],
    )
    page = visit(report)
    page.focus("a.cite")
    assert page.locator(".card").inner_text().count(text) == 16
    assert page.locator(".gaps li").inner_text() == page.locator("article h2").inner_text() == text
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert set(page.evaluate("[...document.links].map(link => link.protocol)")) == {"file:", "http:"}
    assert server.requests == []


def test_the_policy_stops_the_page_from_loading_anything(visit, serve):
    server, page = serve(lambda request: ""), visit()
    page.evaluate(
        "url => new Promise(done => Object.assign(new Image(), {onerror: done, src: url}))", server.url
    )
    assert server.requests == [] and any("Content Security Policy" in line for line in page.trouble)
    page.trouble.clear()
