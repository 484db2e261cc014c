"""The style that a page's own sheets and attributes give each element, on a desktop screen."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from footnoted.readers.html.tree import Element

Style = dict[str, str]

SCREEN_WIDTH = 1280

# The properties that can hide text, move it or change its meaning.
_PROPERTY = re.compile(
    r"(?:^|;)\s*(display|visibility|content-visibility|opacity|font(?:-size)?|(?:-webkit-text-fill-)?color"
    r"|background(?:-color|-image|-clip)?|position|left|right|top|bottom|text-indent|clip(?:-path)?|transform"
    r"|overflow(?:-[xy])?|(?:max-)?(?:height|width)|text-decoration(?:-line)?|vertical-align|float"
    r"|white-space|content|animation(?:-name)?|transition(?:-property)?"
    r"|(?:margin|padding)(?:-left|-right|-top|-bottom)?)\s*:([^;]+)"
)
_ALWAYS_MATTERS = (
    r"display|visibility|opacity|line-through|super|sub\b|text-top|clip|overflow|scale|pre\b|transparent|rgba"
    r"|(?<!-)content|-\d{3}|-\d+(?:r?em|vw)|(?:top|bottom)\s*:\s*-?0?\.\d|height\s*:\s*[01](?![\d.])"
    r"|(?<!-)color[^}]*background|background[^}]*(?<!-)color"
)
_MAY_BE_UNDONE = re.compile(
    r"opacity\s*:\s*0(?!\.[1-9])|visibility|-\d{3}|(?:height|width)\s*:\s*[01](?![\d.])"
    r"|scale[XY]?\(0[,)]|line-through|(?<!-)color\s*:\s*transparent"
)
_TINY_TYPE = re.compile(r"font(?:-size)?\s*:\s*(?:0(?!\.[2-9])|1(?:px|pt)|\.[01])", re.IGNORECASE)
_RULE_PART = re.compile(r"([^{}]*+)([{}])")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.S)
_NAME = re.compile(r"[.#](?:[\w-]++|\\.)++")
_BRACKETS = re.compile(r"\([^()]*+\)|\[[^\[\]]*+\]")
_SELECTOR = re.compile(r"(?:[^,(\[]|\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)|\[[^\]]*+\])++")
_FIRST_COMPOUND = re.compile(r"(?:\\.|[^\s>+~])*")
_ON_ACTION = re.compile(r":(?:hover|focus|active|visited|target)\b(?![^(]*\))")
_BESIDE = re.compile(r"::?(?:before|after)$")

# Classes whose meaning is the same on every site, so that their sheet need not be at hand.
_UNSEEN_BUT_SPOKEN = "position:absolute;clip:rect(0,0,0,0)"
_COMMON_CLASSES = {
    **dict.fromkeys(["hidden", "d-none", "is-hidden", "headerlink"], "display:none"),
    **dict.fromkeys(
        ["sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"], _UNSEEN_BUT_SPOKEN
    ),
    **dict.fromkeys(["flex", "d-flex", "inline-flex", "d-inline-flex", "grid", "d-grid"], "display:flex"),
    **dict.fromkeys(
        [
            "line-through",
            "text-decoration-line-through",
            "strike",
            "strikethrough",
            "strike-through",
            "struck",
        ],
        "text-decoration:line-through",
    ),
    **dict.fromkeys(["align-super", "sup", "superscript"], "vertical-align:super"),
    **dict.fromkeys(["align-sub", "subscript"], "vertical-align:sub"),
}
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table|not-sr-only)")

# Of two declarations the greater wins: important, inline, then the selector's ids, classes and tags.
_Rank = tuple[int, ...]
_DEFAULT: _Rank = (-1,)
_INLINE: _Rank = (1,)


class _Rule(NamedTuple):
    selector: str
    declarations: str
    names: list[str]  # The classes and ids that a page must have for it to apply.


def styles_of(root: Element) -> dict[Element, Style]:
    """Declared values, not inherited ones. An element with none is absent."""
    cascade = _Cascade(root)
    for name, declarations in _COMMON_CLASSES.items():
        for element in cascade.named.get("." + name, ()):
            if not _SHOWN_ON_WIDE_SCREENS.search(element.get("class")):
                cascade.declare(element, declarations, _DEFAULT)
    sheets = root.xpath("descendant::style[not(ancestor::noscript or ancestor::template)]")
    texts = [sheet.text or "" for sheet in sheets if fits_screen(sheet.get("media", ""))]
    rules = [rule for text in texts for rule in _possible_rules(text, cascade.named)]
    inline = [(element, element.get("style")) for element in root.xpath("descendant-or-self::*/@style/..")]
    matters = _what_matters(root, [*(rule.declarations for rule in rules), *(text for _, text in inline)])
    # Any rule for an element that is faded, moved away or shrunk may bring it back.
    doubtful = {
        name for rule in rules if _MAY_BE_UNDONE.search(rule.declarations) for name in rule.names[-1:]
    }
    doubtful |= {
        f".{name}"
        for one in doubtful
        for each in cascade.named[one]
        for name in each.get("class", "").split()
    }
    for rule in rules:
        if matters.search(rule.declarations.lower()) or doubtful.intersection(rule.names[-1:]):
            cascade.apply(rule.selector, rule.declarations)
    for element, declarations in inline:
        cascade.declare(element, declarations, _INLINE)
    return cascade.styles


def has_all_sheets(root: Element) -> bool:
    has_link = any("stylesheet" in link.get("rel", "") for link in root.iter("link"))
    return not has_link and not any("@import" in (sheet.text or "") for sheet in root.iter("style"))


def _what_matters(root: Element, declarations: list[str]) -> re.Pattern[str]:
    """Finds the rules worth matching, which is the slow part. Most only set a size, a colour or a margin."""
    patterns = [_ALWAYS_MATTERS]
    if any(map(_TINY_TYPE.search, declarations)):
        patterns.append("font")
    if has_all_sheets(root):
        patterns.append("color|background|position")
    return re.compile("|".join(patterns))


class _Cascade:
    def __init__(self, root: Element) -> None:
        self.styles: dict[Element, Style] = defaultdict(dict)
        self.named: dict[str, list[Element]] = defaultdict(list)  # By ".class" and "#id".
        self._ranks: dict[Element, dict[str, _Rank]] = defaultdict(dict)
        self._root = root
        for element in root.iter("*"):
            for name in element.get("class", "").split():
                self.named["." + name].append(element)
            if identifier := element.get("id"):
                self.named["#" + identifier].append(element)

    def apply(self, selector: str, declarations: str) -> None:
        if _BESIDE.search(selector):  # Of what stands before or after an element, only a sign matters.
            sign = re.search(r"""(?<![\w-])content\s*:\s*["'](?:\\0*2|[^ -~])[^"']{0,8}["']""", declarations)
            selector, declarations = _BESIDE.sub("", selector), sign[0] if sign else ""
        if _declarations(declarations):
            elements, specificity = self._select(selector)
            for element in elements:
                self.declare(element, declarations, (0, *specificity))

    def declare(self, element: Element, declarations: str, rank: _Rank) -> None:
        for name, value, is_important in _declarations(declarations):
            ranks, own = self._ranks[element], (is_important, *rank)
            if own >= ranks.get(name, own):
                ranks[name], self.styles[element][name] = own, value

    def _select(self, selector: str) -> tuple[list[Element], _Rank]:
        if _NAME.fullmatch(selector):
            return self.named[selector.replace("\\", "")], (1, 0, 0) if selector[0] == "#" else (0, 1, 0)
        if selector.isalnum():
            return list(self._root.iter(selector.lower())), (0, 0, 1)
        # Where a selector opens with a name, only the elements of that name need be searched.
        first = _FIRST_COMPOUND.match(_BRACKETS.sub("", selector))
        start = _NAME.search(first[0]) if first else None
        if not (compiled := _compile(selector, "self::" if start else "descendant-or-self::")):
            return [], ()
        find, specificity = compiled
        starts = self.named[start[0].replace("\\", "")] if start else [self._root]
        if start and selector.removeprefix(start[0]).lstrip().startswith("~"):
            # The first of several siblings leads to all that the others would.
            starts = list({element.getparent(): element for element in reversed(starts)}.values())
        return [found for element in starts for found in find(element)], specificity


@lru_cache(maxsize=1000)
def _compile(selector: str, axis: str) -> tuple[Any, _Rank] | None:
    """None for a selector that picks no element, or that is not understood."""
    import cssselect
    from lxml import etree

    try:
        [parsed] = cssselect.parse(selector)
        if parsed.pseudo_element or re.search(r"\|(?!=)|:contains", selector):  # Not for browsers.
            return None
        return etree.XPath(cssselect.HTMLTranslator().selector_to_xpath(parsed, axis)), parsed.specificity()
    except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
        return None


@lru_cache(maxsize=1000)
def _declarations(text: str) -> list[tuple[str, str, bool]]:
    found = []
    for name, value in _PROPERTY.findall(without_comments(text).lower()):
        value, _, priority = value.partition("!")
        # A shorthand and its part must compete as one property.
        name = {"text-decoration-line": "text-decoration", "background-color": "background"}.get(name, name)
        if name == "font":
            size = re.search(r"(?<!\S)(0|[\d.]+[a-z%]+)(?=[\s/])", value)
            name, value = "font-size", size[1] if size else ""
        found.append((name.removeprefix("-webkit-text-fill-"), value.strip(), "important" in priority))
    return found


def without_comments(sheet: str) -> str:
    return _COMMENT.sub("", sheet)


def _possible_rules(sheet: str, present: Container[str]) -> Iterator[_Rule]:
    """One for each selector, without those that name a class or an id which the page lacks."""
    for selectors, declarations in _blocks(sheet):
        has_brackets = "(" in selectors or "[" in selectors
        for selector in map(
            str.strip, _SELECTOR.findall(selectors) if has_brackets else selectors.split(",")
        ):
            if (first := _NAME.match(selector)) and first[0].replace("\\", "") not in present:
                continue  # Most end at this quick test.
            names = [name.replace("\\", "") for name in _NAME.findall(_BRACKETS.sub("", selector))]
            if all(name in present for name in names) and not _ON_ACTION.search(selector):
                yield _Rule(selector, declarations, names)


@lru_cache(maxsize=8)  # A site's pages share their sheets, and so do the parts of a page.
def _blocks(sheet: str) -> list[tuple[str, str]]:
    """The selectors and declarations of each rule that holds on the screen."""
    sheet = without_comments(sheet).replace("<!--", "").replace("-->", "")
    blocks = []
    opened: list[str] = []
    for text, brace in _RULE_PART.findall(sheet[: sheet.rfind("}") + 1]):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened:
            selectors = opened.pop()
            if not selectors.startswith("@") and (not opened or all(map(_holds, opened))):
                blocks.append((selectors, text))
    return blocks


@lru_cache(maxsize=200)
def _holds(condition: str) -> bool:
    condition = condition.lower()
    if condition.startswith("@media"):
        return fits_screen(condition.removeprefix("@media"))
    return condition.startswith(("@layer", "@supports")) and not condition.startswith("@supports not")


def fits_screen(queries: str) -> bool:
    return any(_query_fits(query.strip()) for query in queries.lower().split(","))


def _query_fits(query: str) -> bool:
    if query.startswith("not "):
        return not _query_fits(query[4:])
    if re.match(r"(only\s+)?(print|speech)", query):
        return False
    for feature in re.findall(r"\(([^()]*)\)", query):
        width = re.fullmatch(
            r"\s*(min-|max-)?(?:device-)?width\s*(:|[<>]=?)\s*(\d+\.?\d*)(r?em)?\w*\s*", feature
        )
        if not width:
            return False
        pixels = float(width[3]) * (16 if width[4] else 1)
        is_least = width[1] == "min-" or width[2].startswith(">")
        if pixels > SCREEN_WIDTH if is_least else pixels < SCREEN_WIDTH:
            return False
    return True


@lru_cache(maxsize=1000)
def pixels(value: str | None) -> float | None:
    """A length, taking a line to be 16 pixels high; None if it is no plain length."""
    found = re.fullmatch(r"(-?\d*\.?\d+)([a-z%]*)", value or "")
    if not found:
        return None
    return float(found[1]) * {"em": 16, "rem": 16, "pt": 4 / 3, "vw": 12.8, "vh": 8, "%": 0.16}.get(
        found[2], 1
    )
