"""A page's style sheets: which it links to or imports, and their rules as they hold on a desktop screen.

To parse a site's whole sheet takes far longer than to read a page, and few of its rules bear on that page.
So a sheet is only cut where its rules and declarations end, and tinycss2 parses the pieces that matter.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urldefrag, urljoin

from footnoted.readers.html.tree import Element, parse, replace_content

SCREEN_WIDTH = 1280
DEEPEST_NESTING = 12
# Nested selectors and variables can both grow exponentially.
LONGEST_TEXT = 1000
MOST_NESTED_RULES = 5000  # Within one rule.

_COMMENT = r"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
# Where a brace or a semicolon is only a character: in an escape, a string, a comment or a bare address.
_OPAQUE = (
    rf"""\\.|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|{_COMMENT}"""
    r"""|(?<=[uU][rR][lL])\(\s*+[^"')][^)]*+|[(/\\]"""
)
_STEP = re.compile(
    rf"""((?:[^{{}};"'\\/(]++|{_OPAQUE})*+)(?:\{{((?:[^{{}}"'\\/(]++|{_OPAQUE})*+)\}}|([{{}};])|\Z)""", re.S
)
_DECLARATION = re.compile(rf"""(?:[^;"'\\/(]++|{_OPAQUE})++""", re.S)
_IGNORED = re.compile(rf"{_COMMENT}|<!--|-->")
_SELECTOR = re.compile(r"(?:[^,(\[\\]++|\\.|\([^()]*+(?:\([^()]*+\)[^()]*+)*+\)|\[[^\]]*+\])++")

Layer = tuple[object, ...]  # The names from the outermost layer inwards. Empty outside all layers.


# Texts by address. One that could not be had is None.
Sheets = dict[str, str | None]

# The tags that bring in sheets, and what may hold such tags without effect.
_SHEET_TAGS = re.compile(
    r"""<(?:!--(?:[^-]++|-(?!->))*+|(script|noscript|template|textarea)\b(?:[^<]++|<(?!/\1))*+"""
    r"""|(?P<tag>style\b(?:[^<]++|<(?!/style))*+(?:</style\s*>)?|(?:link|base)\b(?:"[^"]*+"|'[^']*+'|[^>])*+>?))""",
    re.IGNORECASE,
)


class Rule(NamedTuple):
    selectors: str  # Empty for a statement that only gives a layer its place in the order.
    body: str
    layer: Layer = ()


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


@lru_cache(maxsize=8)  # A site's pages share their sheets, and so do the parts of a page.
def rules_of(sheet: str) -> list[Rule]:
    """The outermost style rules. `unnested` opens one that holds others."""
    return list(_rules(sheet, (), 0))


def selectors_in(selectors: str) -> list[str]:
    is_plain = "(" not in selectors and "[" not in selectors and "\\" not in selectors
    return [each.strip() for each in (selectors.split(",") if is_plain else _SELECTOR.findall(selectors))]


def unnested(rule: Rule) -> list[Rule]:
    """A rule of one selector, as rules that hold only declarations, in their order."""
    try:
        return list(islice(_unnested(rule, 0), MOST_NESTED_RULES))
    except RecursionError:  # Brackets may be nested more deeply than they can be written out.
        return []


def declarations_in(body: str, names: str) -> list[Declaration]:
    """Those of the properties that the pattern `names` matches."""
    pieces = filter(_declares(names).match, _DECLARATION.findall(body))
    return [one for one in map(_declaration, pieces) if one and re.fullmatch(names, one.name)]


def substituted(value: str, variable: Callable[[str], str | None]) -> str | None:
    """The value with each var() filled in. None if one has neither a value nor a fallback."""
    import tinycss2

    def filled(token: Any) -> str | None:
        if token.type != "function":
            return str(token.serialize())
        if token.lower_name != "var":
            inner = joined(token.arguments)
            return inner and f"{token.name}({inner})"
        comma = next((at for at, each in enumerate(token.arguments) if each == ","), None)
        own = variable(tinycss2.serialize(token.arguments[:comma]).strip())
        return joined(token.arguments[comma + 1 :]) if own is None and comma else own

    def joined(tokens: list[Any]) -> str | None:
        parts = list(map(filled, tokens))
        text = "".join(filter(None, parts)).strip()
        return None if None in parts or len(text) > LONGEST_TEXT else text

    return joined(_tokens(value))


def with_imports(sheet: str, text_of: Callable[[str], str | None]) -> str:
    """The sheet with the text of each sheet that it imports in the place of that rule."""
    import tinycss2

    if "@import" not in sheet:
        return sheet
    pieces, done = [], 0
    for prelude, body, end in _statements(sheet):
        if body is not None:  # An import counts only before the first block.
            break
        rule = tinycss2.parse_one_rule(f"{prelude};", skip_comments=True)
        text: str | None = sheet[done:end]
        if rule.type == "at-rule" and rule.lower_at_keyword == "import":
            text = _imported(rule.prelude, text_of)
        pieces.append(sheet[done:end] if text is None else text)
        done = end
    return "\n".join([*pieces, sheet[done:]])


@lru_cache(maxsize=200)
def fits_screen(queries: str) -> bool:
    return any(_query_fits(query.strip()) for query in queries.lower().split(","))


def _unnested(rule: Rule, depth: int) -> Iterator[Rule]:
    if "{" not in rule.body:
        yield rule
        return
    import tinycss2

    nodes = tinycss2.parse_blocks_contents(rule.body, skip_comments=True) if depth < DEEPEST_NESTING else []
    for node in nodes:
        if node.type == "declaration":
            yield rule._replace(body=node.serialize())
        elif node.type == "qualified-rule":
            body = tinycss2.serialize(node.content)
            for own in selectors_in(tinycss2.serialize(node.prelude)):
                selector = own.replace("&", rule.selectors) if "&" in own else f"{rule.selectors} {own}"
                if len(selector) <= LONGEST_TEXT:
                    yield from _unnested(Rule(selector, body, rule.layer), depth + 1)
        elif node.type == "at-rule" and node.content:
            for layer in _entered(f"@{node.at_keyword} {tinycss2.serialize(node.prelude)}", rule.layer):
                yield from _unnested(Rule(rule.selectors, tinycss2.serialize(node.content), layer), depth + 1)


def _imported(prelude: list[Any], text_of: Callable[[str], str | None]) -> str | None:
    import tinycss2

    address, layer, media = "", None, []
    for token in prelude:
        name = getattr(token, "lower_name", None) or getattr(token, "lower_value", None)
        if token.type in ("url", "string"):
            address = token.value
        elif token.type == "function" and name == "url":
            address = "".join(each.value for each in token.arguments if each.type == "string")
        elif name == "layer":
            layer = tinycss2.serialize(getattr(token, "arguments", ()))
        elif name != "supports":
            media.append(token)
    text = text_of(address) if address and fits_screen(tinycss2.serialize(media)) else ""
    return text if text is None or layer is None else f"@layer {layer} {{{text}}}"


def _statements(sheet: str) -> Iterator[tuple[str, str | None, int]]:
    """Each outermost rule's prelude, the text in its braces, and where it ends."""
    start = opened = depth = 0
    for step in _STEP.finditer(sheet):
        _, body, sign = step.groups()
        if sign == "{":
            opened, depth = opened if depth else step.end(), depth + 1
            continue
        prelude_end = step.end(1)
        if depth:
            is_last = body is None and sign is None  # The sheet's end closes all that is open.
            depth = 0 if is_last else depth - (sign == "}")
            if depth:
                continue
            prelude_end, body = opened - 1, sheet[opened : step.end(1)]
        prelude = sheet[start:prelude_end]
        if "/*" in prelude or "<!--" in prelude or "-->" in prelude:
            prelude = _IGNORED.sub("", prelude)
        prelude = prelude.strip()
        if body is not None or prelude.startswith("@"):  # A stray sign spoils the rule that follows it.
            start = step.end()
            yield prelude, body, start


def _rules(sheet: str, layer: Layer, depth: int) -> Iterator[Rule]:
    for prelude, body, _ in _statements(sheet):
        if not prelude.startswith("@"):
            yield Rule(prelude, body or "", layer)
        elif depth < DEEPEST_NESTING:
            for inner in _entered(prelude, layer):
                yield Rule("", "", inner)
                yield from _rules(body or "", inner, depth + 1)


def _entered(prelude: str, layer: Layer) -> list[Layer]:
    """The layer of what an at-rule holds; none if that does not apply. A statement may name several."""
    keyword, _, condition = re.sub(r"^@[\w-]*", r"\g<0>\n", prelude).partition("\n")
    keyword, condition = keyword.lower(), condition.strip()
    if keyword == "@layer":
        return [(*layer, *(name.strip().split(".") if name else [object()])) for name in condition.split(",")]
    is_supported = keyword == "@supports" and not condition.lower().startswith("not")
    return [layer] if is_supported or (keyword == "@media" and fits_screen(condition)) else []


@lru_cache(maxsize=1000)
def _declares(names: str) -> re.Pattern[str]:
    """A quick test. It also passes a name behind a comment or with an escape."""
    return re.compile(rf"\s*+(?:(?:{names})\s*+[:/]|/\*|[\w-]*+\\)", re.IGNORECASE)


@lru_cache(maxsize=5000)
def _declaration(text: str) -> Declaration | None:
    import tinycss2

    node = tinycss2.parse_one_declaration(text, skip_comments=True)
    if node.type != "declaration":
        return None
    name = node.name if node.name.startswith("--") else node.lower_name
    return Declaration(name, tinycss2.serialize(node.value).strip(), node.important)


@lru_cache(maxsize=500)
def _tokens(value: str) -> list[Any]:
    import tinycss2

    return list(tinycss2.parse_component_value_list(value, skip_comments=True))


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


# The style sheets that a page links to or imports. The reader fetches none: it asks, and is given them.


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
