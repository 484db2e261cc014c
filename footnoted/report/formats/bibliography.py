"""The cited sources as BibTeX and RIS, for LaTeX and for reference managers such as Zotero."""

import hashlib
import re
from urllib.parse import unquote, urlsplit

from footnoted.evidence.records import Report, Source
from footnoted.language.text import one_line
from footnoted.language.words import STOP_WORDS, words
from footnoted.net.addresses import host_of
from footnoted.report.links import is_online, source_url
from footnoted.report.markdown import with_fact_ids

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# BibTeX counts braces even after a backslash, so they are spelled out.
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
# A DOI is written unescaped, so one with a character that LaTeX acts on is left out.
_DOI = re.compile(r"10\.\d{4,9}/[\w.;()/:<>+\[\]-]+?", re.ASCII)
_DOI_IN_PATH = re.compile(rf"/({_DOI.pattern})(?:\.pdf|/(?:full|abstract|e?pdf))?/?$", re.ASCII)


def bibtex(report: Report) -> str:
    """Every entry is @misc, which both BibTeX's own styles and biblatex know."""
    entries = []
    for source in _cited(report):
        year, month, _ = _date_parts(source.date)
        fields = {
            "author": " and ".join(map(_bibtex_name, source.authors)),
            "title": f"{{{_latex(_title(source))}}}",  # The inner braces keep its capitals.
            "key": _latex(_title(source)),  # What BibTeX sorts by where there is no author.
            "howpublished": _latex(source.publisher),
            "year": year,
            "date": "-".join(filter(None, _date_parts(source.date))),
            "doi": _doi(source),
            "url": _web_address(source),
            "urldate": _access_date(source, report),
        }
        lines = [f"  {name} = {{{value}}}" for name, value in fields.items() if value]
        if month:
            lines.append(f"  month = {_MONTHS[int(month) - 1]}")
        entries.append(f"@misc{{{_key(source)},\n" + ",\n".join(lines) + "\n}\n")
    return "\n".join(entries)


def ris(report: Report) -> str:
    entries = []
    for source in _cited(report):
        year, month, day = _date_parts(source.date)
        is_web_page = _web_address(source) and not _doi(source)
        fields = {
            "TY": "ELEC" if is_web_page else "GEN",
            "ID": _key(source),
            "TI": _title(source),
            "T2" if is_web_page else "PB": source.publisher,
            "PY": year,
            "DA": year and f"{year}/{month}/{day}/",
            "DO": _doi(source),
            "UR": _web_address(source).replace(";", "%3B"),  # A semicolon parts two addresses.
            "Y2": _access_date(source, report).replace("-", "/"),
        }
        tagged = [*fields.items(), *(("AU", name) for name in source.authors)]
        # A tag counts only at the start of a line, so a value on one line cannot bring its own.
        lines = [f"{tag}  - {one_line(value)}" for tag, value in tagged if value]
        entries.append("\r\n".join([*lines, "ER  - ", ""]))
    return "\r\n".join(entries)


def _cited(report: Report) -> list[Source]:
    """Those that the Markdown cites now, since the user may have edited it."""
    ids = set(re.findall(r"\[(F\d+)\]", with_fact_ids(report.markdown_report)))
    numbers = {fact.source for fact in report.facts if fact.id in ids}
    return [source for source in report.sources if source.id in numbers]


def _key(source: Source) -> str:
    """Such as heat2024-9f3a1c07. It depends on the source alone, so it is the same in every report."""
    plain = (word for word in words(source.title) if word.isascii() and word.isalpha())
    word = next((word for word in plain if word not in STOP_WORDS), "source")
    digest = hashlib.sha256(source.url.encode(errors="replace")).hexdigest()
    return f"{word[:20]}{_date_parts(source.date)[0]}-{digest[:8]}"


def _title(source: Source) -> str:
    return source.title or source.url


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _bibtex_name(name: str) -> str:
    """Braces keep whole what BibTeX would take for several people, or refuse as a person's name."""
    is_plain = name.count(",") <= 1 and not re.search(r"(?i)\b(?:and|others)\b|^\W|[,-]$", one_line(name))
    return _latex(name) if is_plain else f"{{{_latex(name)}}}"


def _web_address(source: Source) -> str:
    """A path on the user's own disk means nothing to the readers of a paper."""
    return source_url(source) if is_online(source.url) else ""


def _doi(source: Source) -> str:
    """As the page declares it, or else from the address, as doi.org and many publishers write it."""
    if _DOI.fullmatch(source.doi):
        return source.doi
    found = _DOI_IN_PATH.search(unquote(urlsplit(source.url).path)) if _web_address(source) else None
    # Elsewhere, more of the path may follow the DOI, and nothing tells where it ends.
    is_sure = host_of(source.url).endswith("doi.org") or re.search("/(?:doi|article|chapter)s?/", source.url)
    return found[1] if found and is_sure else ""


def _date_parts(date: str) -> tuple[str, str, str]:
    found = re.match(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d))?)?", date)
    return (found[1], found[2] or "", found[3] or "") if found else ("", "", "")


def _access_date(source: Source, report: Report) -> str:
    return "-".join(filter(None, _date_parts(source.retrieved or report.date)))
