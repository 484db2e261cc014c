"""Rewrites a tree so that its tags alone say what a person sees. What nobody sees is cut out."""

import re
from functools import lru_cache
from typing import Any

from footnoted.readers.html.formulas import spell_formulas
from footnoted.readers.html.styles import Style, pixels, styles_of
from footnoted.readers.html.tree import (
    BLOCK_TAGS,
    UNKNOWN,
    UNSEEN,
    Element,
    names_of,
    prepend,
    replace_content,
    text_of,
)
from footnoted.readers.html.visibility import Visibility, is_out_of_sight, needless_noscripts

# An attribute that tells how an inline element is set off from its neighbours: by a "gap", on a "line"
# of its own, or as several "lines" that are kept apart.
APART = "data-footnoted-apart"

_PLAIN = BLOCK_TAGS | {"span", "b", "strong", "i", "em", "br"}  # Seen, unless styled otherwise.
_TABLE_PARTS = {
    **dict.fromkeys(["table", "grid"], "table"),
    **dict.fromkeys(["row", "table-row"], "tr"),
    **dict.fromkeys(["cell", "gridcell", "table-cell"], "td"),
    **dict.fromkeys(["columnheader", "rowheader"], "th"),
}
_LINE_NUMBERS = re.compile(
    r"(?<!\S)(?:linenos?|lnt?|gutter|line-numbers?(?:-rows)?|hljs-ln-numbers|blob-num)(?!\S)"
)


YES, NO = "✓", "✗"
LONGEST_LABEL = 40

_SAYS_YES_OR_NO = re.compile(
    r"(?i)\W*(?:yes|no|true|false|ja|nein|oui|non|s[ií]|não|sim|да|нет|[✓✔✅☑✗✘❌✕✖×]\ufe0f?"
    r"|(?:not |un|partly |partially )?(?:included|available|supported|checked)|excluded)\W*"
)
_NAMED_NO = re.compile(
    r"(?<![a-z])(?:cross|xmark|x-?mark|times|close|cancel|no|false|minus|ban|unchecked|excluded|unavailable"
    r"|not[-_]?(?:included|available|supported)|(?<=[a-z]-)x|x(?=-(?:circle|lg)))(?![a-z]|-[a-z]{3,}er)"
)
_NAMED_YES = re.compile(r"(?<![a-z])(?:tick|check|checkmark|checked|yes|true|included)(?![a-z])")
_ITEM_NAMED_NO = re.compile(
    r"(?<!\S)(?:is-|(?:\w+-)?feature-+|\w+--)?(?:no|cross|excluded|unavailable|not[-_]?(?:included|available))(?!\S)"
)
_SIGNS = {**dict.fromkeys("✓✔✅☑", YES), **dict.fromkeys("✗✘❌✕✖×☒", NO)}


def as_seen(root: Element) -> None:
    from lxml import etree

    spell_formulas(root)
    styles = styles_of(root)
    spell_icons(root, styles)
    _spell_fields(root)
    visibility = Visibility(root, styles)
    unseen = []
    walker: Any = etree.iterwalk(root, events=("start",))
    blank: set[Element] = set()  # Elements whose own text cannot be made out.
    for _, element in walker:
        is_plain = not element.attrib and element not in styles and element.tag in _PLAIN
        if is_plain and not blank and element.getparent() not in styles:
            continue
        if element is not root and (visibility.is_unseen(element) or _is_line_number(element)):
            if not _is_fraction_bar(element, styles):
                unseen.append(element)
            walker.skip_subtree()
            continue
        if not len(element) and not element.text:
            continue
        if visibility.has_invisible_ink(element, bool(blank) and element.getparent() in blank):
            blank.add(element)
        if element.tag not in ("html", "body"):
            _retag(element, styles)

    for element in blank:
        element.text = " " if element.text else None
        for child in element:
            child.tail = " " if child.tail else None
    _cut(root, unseen, styles)
    _cut(root, needless_noscripts(root), styles)


def _cut(root: Element, elements: list[Element], styles: dict[Element, Style]) -> None:
    from lxml import etree

    for element in elements:
        is_gone = "hidden" in element.attrib or styles.get(element, {}).get("display") == "none"
        if element.tag in ("td", "th") and not is_gone:
            # It keeps its place, or the row's figures would shift.
            del element[:]
            element.text = None
        elif element.tag in ("svg", "button", "select", "del", "s", "strike"):
            element.clear(keep_tail=True)
            element.tag = "blank"  # It took up room, so the figures on either side are two.
        else:
            element.tag = UNSEEN
    etree.strip_elements(root, UNSEEN, with_tail=False)


def _retag(element: Element, styles: dict[Element, Style]) -> None:
    style = styles.get(element, {})
    display = style.get("display", "")
    tag = element.tag
    if tag in ("div", "span") and (part := _table_part(element, styles)):
        element.tag = part
    elif _is_listing(element) or (
        style.get("white-space") in ("pre", "pre-wrap", "pre-line") and "\n" in (element.text or "").strip()
    ):
        element.set(APART, "lines")
    elif tag not in BLOCK_TAGS:
        if tag not in ("sup", "sub", "formula") and (shift := _shift(element, style)):
            element.tag = shift
        elif display in ("block", "list-item", "flex", "grid"):
            is_within_line = styles.get(element.getparent(), {}).get("display", "").startswith("inline-")
            element.set(APART, "gap" if is_within_line else "line")
        elif _stands_apart(style, styles.get(element.getparent(), {})):
            element.set(APART, "gap")


def _is_listing(element: Element) -> bool:
    """Several lines of code outside a <pre>."""
    return element.tag == "code" and element.getparent().tag != "pre" and element.find(".//br") is not None


def _spell_fields(root: Element) -> None:
    """What is filled into a labelled field is part of the text."""
    labelled = set(root.xpath("descendant::label/@for"))
    for field in list(root.iter("input", "select", "textarea")):
        if field.tag == "select":
            value = ", ".join(map(text_of, field.xpath(".//option[@selected]")))
        elif field.get("type", "text").lower() in ("text", "number", "date", "email", "tel", "url", "time"):
            value = field.get("value") or field.text or ""
        else:
            continue
        before = field.getprevious()
        label = field.getparent().text if before is None else before.tail or before.text
        has_label = field.get("id") in labelled or field.getparent().tag in ("label", "td")
        if value.strip() and (has_label or (label or "").strip().endswith(":")):
            field.tag = "output"
            replace_content(field, f" {value} ")


def _table_part(element: Element, styles: dict[Element, Style]) -> str | None:
    """The tag for which a <div> or <span> stands. A lone "table" or "cell" is only a trick of layout."""
    part = _claimed_part(element, styles)
    if part == "table":
        return part if any(_claimed_part(each, styles) == "tr" for each in element.xpath("* | */*")) else None
    if part == "tr":
        return part if element.xpath("parent::table | ../parent::table") else None
    return part if part and element.getparent().tag == "tr" else None


def _claimed_part(element: Element, styles: dict[Element, Style]) -> str | None:
    display = styles.get(element, {}).get("display", "")
    return _TABLE_PARTS.get(element.get("role") or (display if display.startswith("table") else ""))


def _shift(element: Element, style: Style) -> str | None:
    """The tag, sup or sub, for a few characters that are raised or lowered."""
    if element.tag == "a" and element.get("href", "").startswith("#") and not len(element):
        before = element.getprevious()
        text_before = (element.getparent().text if before is None else before.tail) or " "
        if re.fullmatch(r"\d{1,3}", element.text or "") and text_before[-1] not in " \n\t\xa0[(§#":
            return "sup"  # A note's mark, which a sheet that we do not have would raise.
    if not style.keys() & {"vertical-align", "position"}:
        return None
    align = style.get("vertical-align", "")
    height = pixels(align) or 0
    if style.get("position") == "relative":
        height += (pixels(style.get("bottom")) or 0) - (pixels(style.get("top")) or 0)
    is_small = "font-size" in style or element.tag == "small"
    is_up = align == "super" or (is_small and align in ("top", "text-top")) or height >= 3
    is_down = align == "sub" or (is_small and height <= -2)
    if (is_up or is_down) and 0 < len(text_of(element)) <= 12:
        return "sup" if is_up else "sub"
    return None


def _stands_apart(style: Style, parent: Style) -> bool:
    if parent.get("display", "").endswith(("flex", "grid")):
        return True
    if not style:
        return False
    if style.get("float") in ("left", "right") and "font-size" not in style:  # A large one is a drop capital.
        return True
    sides = [style.get(f"{kind}-{side}", "") for kind in ("margin", "padding") for side in ("left", "right")]
    sides += [value for kind in ("margin", "padding") for value in style.get(kind, "").split()[:2][-1:]]
    is_box = style.get("display") == "inline-block" and "width" in style
    return is_box or style.get("position") == "absolute" or any((pixels(side) or 0) > 5 for side in sides)


def _is_line_number(element: Element) -> bool:
    return _names_line_numbers(element.get("class", "")) and not re.search(r"[^\d\s]", text_of(element))


@lru_cache(maxsize=2000)
def _names_line_numbers(classes: str) -> bool:
    return bool(_LINE_NUMBERS.search(classes))


def _is_fraction_bar(element: Element, styles: dict[Element, Style]) -> bool:
    """A stacked fraction draws its bar as a border, and spells it for screen readers."""
    return element.text in ("/", "⁄", "+") and not len(element) and is_out_of_sight(styles.get(element, {}))


# Ticks, crosses and other pictures that stand for a word in a table or a list.


def spell_icons(root: Element, styles: dict[Element, Style]) -> None:
    """Put words in the tree for the icons of table cells and of lists."""
    for cell in root.iter("td", "th"):
        if len(cell) or not (cell.text or "").strip():
            _spell(cell, styles)
    for items in root.iter("ul", "ol"):
        if items.find("li/a") is None:  # Lists of links are menus, whose icons say nothing.
            _mark_unknown_kinds([(item, _spell(item, styles)) for item in items.iterchildren("li")])


def _spell(holder: Element, styles: dict[Element, Style]) -> Element | None:
    """Returns the holder's icon if its meaning is not known."""
    parts = [each for _, each in zip(range(12), holder.iterdescendants("*"), strict=False)]
    parts = [part for part in parts if not _is_apart(part, holder, styles)]
    icon = next(filter(_is_icon, parts), None)
    spoken = next((p for p in parts if is_out_of_sight(styles.get(p, {})) and text_of(p)), None)
    sign = _drawn_sign(holder, styles) or (_drawn_sign(icon, styles) if icon is not None else "")
    if icon is None and spoken is None and not sign and not holder.get("class"):
        return None

    label = text_of(spoken) if spoken is not None else _label(icon) if icon is not None else ""
    inside_icon = text_of(icon) if icon is not None else ""
    is_bare = holder.tag != "li" and text_of(holder) in (label, inside_icon, "")
    if holder.tag != "li" and spoken is not None and not is_bare:  # The words may explain a dash or a dot.
        is_bare = not any(map(str.isalnum, text_of(holder).replace(label, "", 1)))
    if icon is not None:
        sign = sign or _named_sign(icon)
    elif _ITEM_NAMED_NO.search(holder.get("class", "")) and (is_bare or holder.tag == "li"):
        sign = sign or NO
    elif is_bare and _NAMED_YES.search(holder.get("class", "")):
        sign = sign or YES

    # Beside other text, a picture is mostly an ornament.
    is_word = is_bare or _SAYS_YES_OR_NO.fullmatch(label) or (icon is not None and label.endswith(":"))
    word = label if is_word and 0 < len(label) <= LONGEST_LABEL else sign
    if not word and is_bare and icon is not None and icon.tag in ("img", "svg"):
        word = "[picture]"
    if not word:
        return icon
    if is_bare:
        replace_content(holder, word)
    else:
        prepend(holder, f"{word} ")
    return None


def _mark_unknown_kinds(items: list[tuple[Element, Element | None]]) -> None:
    """Two kinds of unlabelled icon down a list most likely say "yes" and "no", but not which is which."""
    from lxml import etree

    if len(items) < 3 or any(icon is None for _, icon in items):
        return
    kinds = {etree.tostring(icon, with_tail=False) for _, icon in items if icon is not None}
    if len(kinds) == 2:
        for item, _ in items:
            prepend(item, UNKNOWN)


def _is_apart(part: Element, holder: Element, styles: dict[Element, Style]) -> bool:
    """Whether it is not displayed, or belongs to a control or to a list or table within the holder."""
    while part is not holder:
        is_hidden = "hidden" in part.attrib or styles.get(part, {}).get("display") == "none"
        if is_hidden or part.tag in ("a", "button", "ul", "ol", "table"):
            return True
        part = part.getparent()
    return False


def _is_icon(element: Element) -> bool:
    if element.tag in ("img", "svg") or element.get("role") == "img":
        return True
    if element.tag == "input":
        return bool(element.get("type") == "checkbox")
    is_empty = not len(element) and not (element.text or "").strip()
    return is_empty and element.tag in ("i", "span", "div", "em") and bool(element.attrib.keys())


def _label(icon: Element) -> str:
    label = icon.get("alt") or icon.get("aria-label") or icon.get("title") or icon.findtext("title") or ""
    return " ".join(label.split())


def _named_sign(icon: Element) -> str:
    if icon.tag == "input":
        return YES if "checked" in icon.attrib else NO
    files = [each.get(name, "") for each in icon.iter("img", "use") for name in ("src", "href", "xlink:href")]
    files = [file.rpartition("/")[2].lower() for file in files if not file.startswith("data:")]
    names = " ".join([names_of(icon), icon.get("data-icon", ""), _label(icon).lower()[:20], *files])
    if "flag" in names:  # "no" is Norway there.
        return ""
    names = re.sub(r"\bno-\w+|[\w-]*(?:translate|gap|space|overflow|scale)-x\S*", "", names)
    is_no, is_yes = _NAMED_NO.search(names), _NAMED_YES.search(names)
    return NO if is_no and (not is_yes or is_no[0].startswith("not")) else YES if is_yes and not is_no else ""


def _drawn_sign(element: Element, styles: dict[Element, Style]) -> str:
    """A tick or cross that a style sheet sets before the element."""
    content = styles.get(element, {}).get("content", "").strip("\"' ")
    return _SIGNS.get(content[:1], "")
