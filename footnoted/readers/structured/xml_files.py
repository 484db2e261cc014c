"""XML of any vocabulary: records become rows, and running text becomes paragraphs."""

from collections.abc import Iterator

from footnoted.errors import UnreadableError
from footnoted.language.sentences import split_sentences
from footnoted.readers.body import Body, check_length
from footnoted.readers.office.archive import Element, attributes_of, parse_xml, tag_of
from footnoted.readers.office.runs import PLAIN, Look, joined, without_unknown
from footnoted.readers.structured.fields import Field, take_down_fields
from footnoted.readers.webpage.tree import UNKNOWN

# What the common vocabularies (JATS, DocBook, TEI, DITA) call these.
_SHIFTS = {"sup": 1, "superscript": 1, "sub": -1, "subscript": -1}
_STRUCK = ("del", "s", "strike", "deleted")
_FORMULAS = ("math", "inline-formula", "inlineequation", "formula")
_NOTES = ("fn", "footnote", "note", "remark", "comment", "annotation")
_PARAGRAPHS = ("p", "para", "simpara")


def read_xml(text: str) -> Body:
    check_length(len(text))
    if "<?mso-application" in text[:500] or "urn:schemas-microsoft-com:office:spreadsheet" in text[:1000]:
        # Read as plain XML, it would give up its hidden parts and lose its formats.
        raise UnreadableError("an Office file saved as XML: save it as .docx or .xlsx")
    body = Body()
    root = parse_xml(text.strip().encode(errors="ignore"), "utf-8")
    take_down_fields(Field("", fields=list(_fields(root, body))), body)
    return body


def _fields(element: Element, body: Body) -> Iterator[Field]:
    name = tag_of(element)
    if name in _STRUCK or name in _FORMULAS:
        body.leave_out("formulas" if name in _FORMULAS else "struck-out or hidden text")
        return
    attributes = attributes_of(element)
    attributes.pop("schemaLocation", None)
    has_text = any((text or "").strip() for text in [element.text, *(child.tail for child in element)])
    if not (has_text or name in _PARAGRAPHS):
        fields = [Field(key, value) for key, value in attributes.items()]
        fields += [field for child in element if tag_of(child) for field in _fields(child, body)]
        yield Field(name, fields=fields)
        return

    text = without_unknown(joined(_runs(element, PLAIN), body.leave_out), body)
    if name in (*_PARAGRAPHS, "fn", "footnote") or len(split_sentences(text[:1000])) > 2:
        yield Field(name, text, is_prose=True)
    elif attributes:  # Such as a unit or a currency.
        yield Field(name, fields=[Field("value", text), *(Field(*pair) for pair in attributes.items())])
    else:
        yield Field(name, text)
    for note in (child for child in element if tag_of(child) in _NOTES):
        yield from _fields(note, body)


def _runs(element: Element, look: Look) -> Iterator[tuple[str, Look]]:
    yield (element.text or "").replace("\n", " "), look
    for child in element:
        name = tag_of(child)
        role = child.get("rend", child.get("role", name)) if name else ""
        if not name or name in _FORMULAS:  # An entity that only the DTD explains has no name.
            yield UNKNOWN, look
        elif role in _SHIFTS or name in _STRUCK:
            yield from _runs(child, Look(name in _STRUCK or look.is_unseen, _SHIFTS.get(role, look.shift)))
        elif name not in _NOTES:
            # We cannot know how it is shown, so its digits must not touch those around it.
            inner = list(_runs(child, look))
            text = "".join(run[0] for run in inner)
            yield "\n" * (text[:1].isdigit() or not text), look
            yield from inner
            yield "\n" * (text[-1:].isdigit() and (child.tail or "")[:1].isalnum()), look
        yield (child.tail or "").replace("\n", " "), look
