"""Auditing a saved report without a model: is it still as it was checked, and do its sources still say so?"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from time import sleep
from typing import Any, Literal
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.config import load_settings
from footnoted.errors import FootnotedError, UnreadableError
from footnoted.evidence.records import Fact, Page, Source
from footnoted.files import damaged, read_file
from footnoted.jobs.withdrawal import withdrawal
from footnoted.report.saving import as_saved, load_evidence
from footnoted.report.wording import Wording, wording_of
from footnoted.sources.documents import read_document
from footnoted.sources.web import Web
from footnoted.threads import parallel

QuoteState = Literal["present", "gone", "unreachable", "none"]
Pages = Mapping[int, Page | FootnotedError]  # By source, its text today or why that cannot be had.


@dataclass
class Audited:
    claim: str
    quote: QuoteState
    edit: Literal["unchanged", "not covered"]
    ok: bool
    sources: list[str]
    reason: str = ""


def audit(path: str | Path, *, within: Sequence[str] | None = None, **options: Any) -> list[Audited]:
    """One result for each cited claim and each edit. With `within`, other folders' documents stay closed."""
    report = load_evidence(Path(path))
    facts, sources = (
        {fact.id: fact for fact in report.facts},
        {source.id: source for source in report.sources},
    )
    if not all(fact.source in sources for fact in report.facts):
        raise damaged(Path(path).with_suffix(".json"))
    passages = list(_compared(wording_of(as_saved(report)), wording_of(read_file(Path(path)))))
    cited = sorted({facts[id].source for passage, _ in passages for id in passage.facts if id in facts})

    settings = replace(load_settings(**options), site=(), exclude_site=(), since=None)
    with closing(Web(settings, lambda text: None, sleep)) as web:
        pages = dict(
            zip(cited, parallel(lambda id: _read_again(sources[id], web, within), cited), strict=True)
        )

    results = []
    for passage, edit in passages:
        own = [facts[id] for id in passage.facts if id in facts]
        if own or edit:
            state, why = _quote_state(own, sources, pages)
            urls = list(dict.fromkeys(sources[fact.source].url for fact in own))
            reason = "; ".join(filter(None, (edit, why)))
            results.append(
                Audited(passage.text, state, "not covered" if edit else "unchanged", not reason, urls, reason)
            )
    return results


def _compared(checked: Sequence[Wording], today: Sequence[Wording]) -> Iterator[tuple[Wording, str]]:
    """Each passage, and how it was edited. Code cannot judge a new wording, so no edit is harmless."""
    matcher = SequenceMatcher(None, [one.key for one in checked], [one.key for one in today], autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        edit = "" if change == "equal" else "it was added or changed after the report was checked"
        yield from ((passage, edit) for passage in today[new_start:new_end])
        for passage in checked[start + new_end - new_start : end]:
            yield replace(passage, facts=()), "it was deleted or moved after the report was checked"


def _read_again(source: Source, web: Web, within: Sequence[str] | None) -> Page | FootnotedError:
    try:
        if not source.url.startswith("file:///"):
            return web.read(source.url)
        path = Path(url2pathname(urlsplit(source.url).path)).resolve()
        if within is not None and not any(path.is_relative_to(Path(root).resolve()) for root in within):
            raise UnreadableError("outside the allowed folders")
        return read_document(path)
    except FootnotedError as error:
        return error
    except ValueError:  # Such as %00, which no path has.
        return UnreadableError("not the address of a file")


def _quote_state(
    facts: Sequence[Fact], sources: Mapping[int, Source], pages: Pages
) -> tuple[QuoteState, str]:
    for fact in facts:
        page = pages[fact.source]
        if isinstance(page, Page) and (reason := withdrawal(fact, sources[fact.source], page)):
            return "gone", reason
    for fact in facts:
        if isinstance(error := pages[fact.source], FootnotedError):
            return "unreachable", str(error)
    return "present" if facts else "none", ""
