"""Gathering: search, read and pick facts for one task, then take further steps for its open parts."""

import threading
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from footnoted.errors import ExcludedError, LimitError, UnreadableError
from footnoted.evidence.dossier import Task
from footnoted.evidence.records import Failure, Hit, Link, Page
from footnoted.gathering.records import Background, Effort, Findings, Opened, Picker, Results, Sources
from footnoted.gathering.searching import search, share_out
from footnoted.language.ranking import Index
from footnoted.net.addresses import page_key
from footnoted.system.threads import parallel

FIRST_HITS = 2  # These are read even if they share no word with the query.
MOST_LINKS = 12
LEAST_PAGES = 2  # For each of several searches in one step.


def gather(
    task: Task,
    sources: Sources,
    picker: Picker,
    background: Background,
    effort: Effort,
    results: Results | None = None,
) -> Findings:
    """`results` are those of the task's own query, if the caller has shared them out among several tasks."""
    findings = Findings(task, list(task.parts))
    if results is None:
        results = search(task.query, sources, background, effort)
        share_out([results], background, effort)
    batch, taken = [results], dict(results.taken)
    steps_left = 1 if effort.skim else effort.steps

    while True:
        steps_left -= len(batch)
        _read(batch, sources, picker, background, effort, findings)
        planned = [] if findings.further_queries else list(task.further)
        if findings.limit or steps_left <= 0 or not (findings.open_parts or planned):
            return findings

        background = _with_readings(background, findings)
        links = _unread_links(findings, taken, background) if sources.uses_web else []
        step = planned or picker.next_step(_shareable(findings, sources), links, background) or []
        made = (task.query, *findings.further_queries, *background.queries)
        if isinstance(step, Link):
            query = batch[0].query
            batch = [Results(query, [[Hit(step.url)]], taken={page_key(step.url): query})]
        elif queries := [query for query in step if query not in made]:
            findings.further_queries += queries
            effort = replace(effort, pages=min(effort.pages, max(LEAST_PAGES, effort.pages // len(queries))))
            batch = parallel(partial(search, sources=sources, background=background, effort=effort), queries)
            others = {place: reader for place, reader in taken.items() if place not in background.shown}
            share_out(batch, background, effort, others)
        else:
            return findings
        taken |= batch[0].taken


def _read(
    batch: Sequence[Results],
    sources: Sources,
    picker: Picker,
    background: Background,
    effort: Effort,
    findings: Findings,
) -> None:
    """Add what the pages of these searches give to the findings."""
    opened = parallel(lambda results: open_pages(results, sources, effort), batch)
    for results in batch:
        findings.refusal = results.refusal or findings.refusal
        findings.limit = results.limit or findings.limit
        findings.failures += results.failures
    task = Task(
        " ".join(results.query for results in batch), parts=tuple(findings.open_parts) or findings.task.parts
    )
    pages = {one.hit: one for pages in opened for one in pages}
    picked = picker.pick(task, list(pages.values()), background)
    findings.readings += picked.readings
    findings.open_parts = [part for part in findings.open_parts if part not in picked.established]
    findings.outages += picked.outages.values()
    findings.failures += [Failure(url, "the model server kept failing on it") for url in picked.outages]


def open_pages(results: Results, sources: Sources, effort: Effort) -> list[Opened]:
    """Each queue's best pages, all at once. One that fails gives its place to the next, and its snippet."""
    if results.opened is not None:
        return results.opened
    shared = {} if effort.skim else results.shared
    hits = list(dict.fromkeys([*results.extra, *shared, *(hit for queue in results.queues for hit in queue)]))
    wanted = {*results.extra, *(hit for queue in results.queues for hit in queue[:FIRST_HITS])}
    outcomes: dict[Hit, Page | UnreadableError] = {}
    lock = threading.Lock()

    def read_next(queue: list[Hit]) -> None:
        while True:
            with lock:
                if not queue:
                    return
                hit = queue.pop(0)
            try:
                outcomes[hit] = sources.read(hit)
                return
            except UnreadableError as error:
                outcomes[hit] = error
            except LimitError as limit:
                results.limit = limit.message
                outcomes[hit] = ExcludedError("left out by the time limit")
                return

    # Documents and records are at hand, so even a quick look reads them.
    skimmed = [queue for queue in results.queues if effort.skim and queue and not queue[0].private]
    places = [queue for queue in results.queues if queue not in skimmed for _ in range(effort.pages)]
    # An answer service names its sources without snippets, and they are what it is asked for.
    leads = [hit for queue in skimmed for hit in queue[: effort.pages] if not hit.snippet]
    parallel(read_next, [*places, *([hit] for hit in [*results.extra, *shared, *leads])])

    pages = results.opened = []
    stand_ins = [hit for queue in skimmed for hit in queue[: 2 * effort.pages] if hit not in outcomes]
    for hit in hits:
        if isinstance(outcome := outcomes.get(hit), Page):
            pages.append(
                Opened(hit, outcome, hit in wanted, shared.get(hit, ""), sources.is_indexed(hit.url))
            )
        elif outcome and hit not in shared:
            results.failures.append(Failure(hit.url, str(outcome)))
            stand_ins += [] if isinstance(outcome, ExcludedError) else [hit]
    for hit in stand_ins:
        with suppress(UnreadableError):
            pages.append(Opened(hit, sources.snippet(hit), is_wanted=True))
    return pages


def _with_readings(background: Background, findings: Findings) -> Background:
    shown = dict(background.shown)
    for reading in findings.readings:
        if reading.shown and reading.page.access != "snippet":
            key = page_key(reading.url)
            shown[key] = sorted({*shown.get(key, ()), *reading.shown})
    return replace(background, shown=shown)


def _shareable(findings: Findings, sources: Sources) -> Findings:
    """With the web in use, nothing from the user's own material may shape the next query."""
    readings = [reading for reading in findings.readings if not (reading.page.private and sources.uses_web)]
    return replace(findings, readings=readings)


def _unread_links(findings: Findings, taken: Collection[str], background: Background) -> Sequence[Link]:
    """Links on the web pages that this task read, those closest to its open parts first."""
    pages = [reading.page for reading in findings.readings if not reading.page.private]
    found = {page_key(link.url): link for page in pages for link in page.links}
    links = [link for key, link in found.items() if key not in taken and key not in background.shown]
    wanted = " ".join([*findings.open_parts, findings.task.query])
    scores = Index(f"{link.text} {link.url}" for link in links).scores(wanted)
    return [links[at] for at in sorted(range(len(links)), key=lambda at: -scores.get(at, 0))[:MOST_LINKS]]
