"""The style sheets that a page links to or imports. The reader fetches none: it asks, and is given them."""

import re
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from footnoted.readers.html.css import fits_screen, with_imports
from footnoted.readers.html.tree import Element, parse, replace_content

# Texts by address. One that could not be had is None.
Sheets = dict[str, str | None]

# The tags that bring in sheets, and what may hold such tags without effect.
_SHEET_TAGS = re.compile(
    r"""<(?:!--(?:[^-]++|-(?!->))*+|(script|noscript|template|textarea)\b(?:[^<]++|<(?!/\1))*+"""
    r"""|(?P<tag>style\b(?:[^<]++|<(?!/style))*+(?:</style\s*>)?|(?:link|base)\b(?:"[^"]*+"|'[^']*+'|[^>])*+>?))""",
    re.IGNORECASE,
)


def linked_from(html: str, url: str) -> list[str]:
    """The addresses of a page's sheets. Only the tags that can name one are parsed."""
    tags = [f"<{found['tag']}" for found in _SHEET_TAGS.finditer(html) if found["tag"]]
    root = parse("".join(tag for tag in tags if tag[:6].lower() != "<style" or "@import" in tag))
    wanted: Sheets = {}
    with_sheets(root, base_of(root, url), wanted)
    return list(wanted)


def base_of(root: Element, url: str) -> str:
    """What the page's relative addresses start from."""
    with suppress(ValueError):
        return urljoin(url, next(filter(None, (base.get("href") for base in root.iter("base"))), ""))
    return url


def with_sheets(root: Element, base: str, sheets: Sheets) -> Element:
    """Make each sheet that is at hand a <style> of the page, in the place of its link."""
    for element in sheets_in(root):
        if element.tag == "style":
            if "@import" in (element.text or ""):
                replace_content(element, _with_imports(element.text, base, sheets, set()))
        elif (text := _sheet(element.get("href"), base, sheets, set())) is not None:
            element.tag = "style"
            element.attrib.clear()
            replace_content(element, text)
    return root


def sheets_in(root: Element) -> list[Element]:
    """Each <style>, and each <link> to a sheet for screens."""
    sheets = (each for each in root.iter("style", "link") if each.tag == "style" or _is_applied(each))
    return [each for each in sheets if next(each.iterancestors("noscript", "template"), None) is None]


def imports_of(sheet: str, address: str) -> list[str]:
    wanted: Sheets = {}
    _with_imports(sheet, address, wanted, set())
    return list(wanted)


def _is_applied(link: Element) -> bool:
    """So that it does not hold up the page, a link may become a sheet for screens only once it has loaded."""
    on_load = link.get("onload", "")
    kinds = f"{link.get('rel', '')} {on_load}".lower()
    is_active = "stylesheet" in kinds and "alternate" not in kinds and "disabled" not in link.attrib
    return bool(is_active and link.get("href")) and ("media" in on_load or fits_screen(link.get("media", "")))


def _sheet(target: str, base: str, sheets: Sheets, used: set[str]) -> str | None:
    try:
        address = urldefrag(urljoin(base, target.strip())).url
    except ValueError:
        return None
    if address in used:  # Sheets may import each other.
        return ""
    used.add(address)
    text = sheets.setdefault(address, None)
    return text and _with_imports(text, address, sheets, used)


def _with_imports(sheet: str, base: str, sheets: Sheets, used: set[str]) -> str:
    return with_imports(sheet, lambda target: _sheet(target, base, sheets, used))
