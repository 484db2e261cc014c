"""Small pieces of HTML. Whatever text they are given stays text."""

from html import escape

from footnoted.report.formats.tree import clean


def text(words: str) -> str:
    return escape(clean(words))


def direction(rtl: bool) -> str:
    return "rtl" if rtl else "ltr"


def line(kind: str, words: str) -> str:
    return f'<p class="{kind}" dir="auto">{text(words)}</p>' if words else ""


def card_head(title: str, about: str, close: str) -> str:
    button = f'<button class="close" aria-label="{text(close)}"></button>'
    return f'<div class="head">{line("title", title)}{line("about", about)}{button}</div>'
