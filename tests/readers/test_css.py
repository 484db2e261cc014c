"""A page's CSS hides what it hides in a browser, and a page that only stands in for its text says so."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from read_pages import read_file

from footnoted.errors import UnreadableError

FEE = '<div id=fees><p class="fee">The fee is <span class=old>500</span> 750 euros.</p></div>'
SHOWN, HIDDEN = "The fee is 500 750 euros.", "The fee is 750 euros."

HIDING = [
    ".old{display:none; &:hover{color:red}}",
    ".old{&:hover{color:red} display:none}",
    "p{color:#111; .old{display:none}}",
    "h1, p{> b, > span{display:none}}",
    ".old{.fee &{display:none}}",
    "span{&.old{@media (min-width:600px){display:none}}}",
    "div{p:first-child{span{display:none}}}",
    'q::before{content:"{"} .old{display:none}',
    "q::before{content:'\\'}'} .old{display:none}",
    'q::before{content:"/*"} .old{display:none} q::after{content:"*/"}',
    'a[title="{;,"], .old{display:none}',
    "q{background:url(data:x;y,{it/*)} .old{display:none}",
    "/* } { */ .old/* x */{/* ; */display/**/:/**/NONE}",
    ".a\\{b{color:red} .old{d\\69splay:none}",
    "<!-- .old{display:none} -->",
    "@media screen{.old{display:none",
    ":root{--d:none} .old{display:var(--d)}",
    ":root{--d:inline} p{--d:none} .old{display:var(--d)}",
    ":root{--a:none; --b:var(--a)} p{--a:inline} .old{display:var(--b)}",
    ".old{display:var(--missing, var(--too, none))}",
    ":root{--a:var(--b); --b:var(--a)} .old{display:var(--a, none)}",
    ":root{--D:none; --d:inline} .old{display:var(--D)}",
    "@layer a{.old{display:none}}",
    "@layer b, a; @layer a{.old{display:none}} @layer b{#fees .old{display:inline}}",
    "@layer a{.old{display:none!important}} .old{display:inline!important}",
    "@layer a{.old{display:none} @layer b{.old{display:inline}}}",
    "@layer{p .old{display:inline}} @layer{.old{display:none}}",
]
SHOWING = [
    ".old{display:inline} @layer a{.old{display:none}}",
    "span{display:inline} @layer a{#fees .old{display:none}}",
    "@layer a, b; @layer b{.old{display:inline}} @layer a{.old{display:none}}",
    "@layer a{.old{display:inline}} @layer a.b{.old{display:none}}",
    "h1{.old{display:none}}",
    ".old{&:hover{display:none}}",
    ".old{@media print{display:none}}",
    "p{.old{display:none}} .old.old.old{display:inline}",
    'q::before{content:"} .old{display:none} "}',
    '.old{font-family:"a;display:none;"}',
    ".old{--display:none}",
    "h1{--d:none} .old{display:var(--d)}",
    ":root{--d:inline} .old{display:var(--d, none)}",
    "q{color:red}; .old{display:none}",
    "@keyframes a{.old{display:none}}",
]


def read(body, head="", sheets=None):
    html = f"<!doctype html><html><head>{head}</head><body>{body}</body></html>"
    return read_file(html.encode(), "https://example.org/", "text/html; charset=utf-8", sheets or {})


@pytest.mark.parametrize("sheet", HIDING + SHOWING)
def test_a_sheet_hides_what_it_hides_in_a_browser(sheet):
    assert read(FEE, f"<style>{sheet}</style>").text == (HIDDEN if sheet in HIDING else SHOWN)


@pytest.mark.parametrize(
    "sheet",
    [
        ":root{--ink:255,255,255} .old{color:rgb(var(--ink))}",
        "p{--cut:line-through} .old{text-decoration:var(--cut)}",
        "p{--far:-9999px} .old{position:absolute; left:var(--far)}",
    ],
)
def test_a_variable_may_hide_text_in_any_way(sheet):
    assert read(FEE, f"<style>{sheet}</style>").text == HIDDEN


def test_a_variable_may_be_set_and_used_in_an_attribute():
    body = '<p style="--d:none">The fee is <span style="display:var(--d)">500</span> 750 euros.'
    assert read(body).text == HIDDEN


@pytest.mark.parametrize(("layer", "text"), [("", HIDDEN), ("layer", SHOWN), ("layer(a) screen", SHOWN)])
def test_a_sheet_may_be_imported_into_a_layer(layer, text):
    head = f"<style>@import url(a.css?w=4;7) {layer}; span{{display:inline}}</style>"
    assert read(FEE, head, {"https://example.org/a.css?w=4;7": ".old{display:none}"}).text == text


@pytest.mark.parametrize(
    "sheet",
    [
        "p{" * 5000,
        "@media screen{" * 5000,
        "p{" + "&,&,&,&,&,&{" * 11 + "display:block",
        "p{" + "&&&&&&&&{" * 11 + "display:block",
        "p{display:" + "(" * 5000,
        "@import " + "a(" * 5000 + ";",
        ":root{--0:x;"
        + "".join(f"--{n + 1}:" + f"var(--{n})" * 9 + ";" for n in range(40))
        + "top:var(--40)}",
    ],
    ids=range(7),
)
def test_an_endless_sheet_costs_little(sheet):
    began = time.process_time()
    assert read(FEE, f"<style>{sheet}</style>").text == SHOWN
    assert time.process_time() - began < 3


PIECES = [
    "p",
    ".old",
    "{",
    "}",
    ";",
    ":",
    "(",
    ")",
    "[",
    "]",
    '"',
    "'",
    "\\",
    "/*",
    "*/",
    "&",
    ",",
    "@layer",
    "@media",
    "@import",
    "url(",
    "var(",
    "--d",
    "top",
    "!important",
    "\n",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_sheet_makes_a_page_unreadable(pieces):
    assert read(FEE, f"<style>{''.join(pieces)}</style>").text == SHOWN


TEASER = "<p>The harbour board voted on Tuesday to raise the mooring fee to</p>"


@pytest.mark.parametrize(
    ("head", "notice"),
    [
        ('<meta property="article:content_tier" content="locked">', "<p>This story is for subscribers</p>"),
        ('<meta name="article:content_tier" content="Locked">', ""),
        ('<meta itemprop="isAccessibleForFree" content="FALSE">', ""),
        ("", "<p>This story is for subscribers</p>"),
    ],
)
def test_a_locked_teaser_is_not_read_in_full(head, notice):
    page = read(TEASER + notice, head)
    assert page.omissions == ["any text behind its paywall"] and "subscribers" not in page.text


SCRIPT = '<script src="/app.js"></script>'
RIGHTS = "<p>© 2026 Harbour News Ltd. All rights reserved.</p>"


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div><footer>{RIGHTS}</footer>',
        f'<header><h1>Harbour News</h1></header><x-news></x-news><div class="site-footer">{RIGHTS}</div>',
    ],
)
def test_a_shell_with_only_a_header_and_a_footer_is_refused(body):
    with pytest.raises(UnreadableError, match="may need scripts"):
        read(body, SCRIPT)


@pytest.mark.parametrize(
    "stage", ['<div id="app">Please wait</div>', "<main></main>", "<app-root></app-root>"]
)
def test_a_shell_with_other_text_is_not_read_in_full(stage):
    assert read(f"{stage}<div>{RIGHTS}</div>", SCRIPT).omissions == ["any text that its scripts show"]


def test_a_short_page_with_scripts_is_read_in_full():
    notice = "The lock at Orsby is closed for repairs to its lower gates until May."
    page = read(f'<div id="root"><p>{notice}</div><footer>{RIGHTS}', SCRIPT)
    assert notice in page.text and page.omissions == []
