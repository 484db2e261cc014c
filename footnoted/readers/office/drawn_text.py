"""The text of Office's drawings: a slide's shapes and cells, and SmartArt."""

from collections.abc import Iterator

from footnoted.readers.body import Body
from footnoted.readers.office.archive import Element, tag_of
from footnoted.readers.office.runs import PLAIN, Look, joined, sign_font, without_unknown
from footnoted.readers.webpage.tree import UNKNOWN


def take_down_paragraphs(shape: Element, body: Body) -> None:
    for paragraph in shape.iter("{*}p"):
        text = without_unknown(joined(_runs(paragraph), body.leave_out), body)
        properties = paragraph.find("{*}pPr")
        depth = 0 if properties is None else min(8, int(properties.get("lvl", 0)))
        if depth:
            body.item(text, depth)
        else:
            body.paragraph(text)


def text_of(shape: Element, body: Body) -> str:
    """On one line."""
    runs = (run for paragraph in shape.iter("{*}p") for run in [*_runs(paragraph), ("\n", PLAIN)])
    return joined(runs, body.leave_out)


def _runs(paragraph: Element) -> Iterator[tuple[str, Look]]:
    for run in paragraph:
        tag = tag_of(run)
        if tag == "br":
            yield "\n", PLAIN
        elif tag in ("m", "AlternateContent"):  # An equation.
            yield UNKNOWN, PLAIN
        elif tag in ("r", "fld"):
            yield from _run(run.findtext("{*}t", ""), run.find("{*}rPr"))


def _run(text: str, properties: Element) -> Iterator[tuple[str, Look]]:
    if properties is None:
        yield text, PLAIN
        return
    baseline = float(properties.get("baseline", "0").rstrip("%"))
    is_struck = properties.get("strike", "noStrike") != "noStrike"
    look = Look(is_struck or properties.find("{*}noFill") is not None, (baseline > 0) - (baseline < 0))
    fonts = {tag_of(font): sign_font(font.get("typeface", "")) for font in properties}
    for sign in text if any(fonts.values()) else [text]:
        # Inserted symbols are stored as private characters, and have a font of their own.
        yield sign, look._replace(font=fonts.get("sym" if "\uf000" <= sign <= "\uf0ff" else "latin", ""))
