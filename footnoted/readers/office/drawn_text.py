"""The text of Office's drawings: a slide's shapes and cells, and SmartArt."""

from collections.abc import Callable, Iterator, Mapping

from footnoted.readers.colours import Colour
from footnoted.readers.document import Block, Document
from footnoted.readers.html.tree import UNKNOWN
from footnoted.readers.office.archive import Element, link_id, tag_of
from footnoted.readers.office.runs import PLAIN, Look, add_readable, joined, sign_font
from footnoted.readers.spans import marked

Hiding = Callable[[Element], Colour | None]  # The colour behind a run, if its text is lost in it.


def add_paragraphs(shape: Element, document: Document, hiding: Hiding = lambda run: None) -> None:
    for paragraph in shape.iter("{*}p"):
        text = joined(_runs(paragraph, hiding), document.leave_out)
        properties = paragraph.find("{*}pPr")
        depth = 0 if properties is None else min(8, int(properties.get("lvl", 0)))
        add_readable(Block("item" if depth else "paragraph", text, depth), document)


def with_addresses(root: Element, addresses: Mapping[str, str]) -> Element:
    """A link names its address by an id of its part. Here it gets the address itself."""
    for link in root.iter("{*}hlinkClick"):
        link.set("href", addresses.get(link_id(link), ""))
    return root


def text_of(shape: Element, document: Document, hiding: Hiding = lambda run: None) -> str:
    """On one line."""
    runs = (run for paragraph in shape.iter("{*}p") for run in [*_runs(paragraph, hiding), ("\n", PLAIN)])
    return joined(runs, document.leave_out)


def fill_of(properties: Element) -> Element:
    return next((one for one in properties if tag_of(one).endswith("Fill")), None)


def is_clear(fill: Element) -> bool:
    return tag_of(fill) == "noFill" or any(fraction(one) < 0.05 for one in fill.iterfind("*/{*}alpha"))


def fraction(element: Element) -> float:
    value = element.get("val", "0")
    return float(value.rstrip("%")) / (100 if value.endswith("%") else 100_000)


def _runs(paragraph: Element, hiding: Hiding) -> Iterator[tuple[str, Look]]:
    for run in paragraph:
        tag = tag_of(run)
        if tag == "br":
            yield "\n", PLAIN
        elif tag in ("m", "AlternateContent"):  # An equation.
            yield UNKNOWN, PLAIN
        elif tag in ("r", "fld"):
            link = run.find("{*}rPr/{*}hlinkClick")
            target = "" if link is None else link.get("href", "")
            for text, look in _run(run.findtext("{*}t", ""), run.find("{*}rPr"), hiding(run)):
                yield marked(text, "link", target) if target else text, look


def _run(text: str, properties: Element, lost_in: Colour | None) -> Iterator[tuple[str, Look]]:
    look = Look(ink=lost_in, behind=lost_in)
    if properties is None:
        yield text, look
        return
    baseline = float(properties.get("baseline", "0").rstrip("%"))
    is_struck = properties.get("strike", "noStrike") != "noStrike"
    fill, is_outlined = fill_of(properties), properties.find("{*}ln/{*}solidFill") is not None
    is_blank = fill is not None and is_clear(fill) and not is_outlined
    look = look._replace(is_unseen=is_struck or is_blank, shift=(baseline > 0) - (baseline < 0))
    fonts = {tag_of(font): sign_font(font.get("typeface", "")) for font in properties}
    for sign in text if any(fonts.values()) else [text]:
        # Inserted symbols are stored as private characters, and have a font of their own.
        yield sign, look._replace(font=fonts.get("sym" if "\uf000" <= sign <= "\uf0ff" else "latin", ""))
