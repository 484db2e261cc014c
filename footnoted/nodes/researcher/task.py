"""One of the Researcher's tasks: its searches, and its share of the results."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest

from footnoted.errors import OutageError, SearchError
from footnoted.events import TaskChanged
from footnoted.evidence.facts import rank_passages
from footnoted.evidence.records import Failure, Hit
from footnoted.net.addresses import page_key, site_of
from footnoted.nodes.base import Job
from footnoted.nodes.researcher.picking import Reading
from footnoted.threads import parallel

PAGES_FROM_ONE_SITE = 2
MOST_RESULTS = 20


@dataclass
class Assignment:
    job: Job
    query: str
    skim: bool = False
    # Unread results, in one queue for each kind of source, so that none crowds out another.
    queues: list[list[Hit]] = field(default_factory=list)
    named: list[Hit] = field(default_factory=list)  # Addresses in the topic, which are all read.
    taken: set[str] = field(default_factory=set)
    readings: list[Reading] = field(default_factory=list)
    further_queries: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    outages: list[OutageError] = field(default_factory=list)
    refusal: str = ""

    @property
    def error(self) -> str:
        return "" if self.readings else self.refusal


def search(task: Assignment, query: str = "") -> None:
    query, run = query or task.query, task.job.run
    lookup = run.lookup
    run.emit(TaskChanged(task.query, "running", query))
    searches = [partial(lookup.search_function, function, query) for function in run.settings.functions]
    if run.settings.uses_web:
        searches.append(partial(lookup.search_web, query, MOST_RESULTS, task.skim))
    if lookup.documents:
        searches.append(partial(lookup.search_documents, query, 3 * run.pages + len(task.job.dossier.shown)))

    def attempt(ask: partial[list[Hit]]) -> list[Hit]:
        with task.job.or_else("a search was left out"):
            try:
                return ask()
            except SearchError as error:
                task.refusal = str(error)
                task.failures.append(Failure(f"the search “{query}”", str(error)))
        return []

    task.queues = parallel(attempt, searches)


def deal(tasks: list[Assignment], taken: Collection[str] = ()) -> None:
    """Give each page to the query that ranks it highest, so that no result depends on a thread's speed."""
    queues = [(task, queue) for task in tasks for queue in task.queues]
    named = {page_key(hit.url) for task in tasks for hit in task.named}
    failed = {page_key(failure.subject) for task in tasks for failure in task.job.dossier.failures}
    dealt = {*taken, *named, *failed}
    hands: list[list[Hit]] = [[] for _ in queues]
    for hits_of_one_rank in zip_longest(*(queue for _, queue in queues)):
        for hand, (task, _), hit in zip(hands, queues, hits_of_one_rank, strict=True):
            if hit and page_key(hit.url) not in dealt and _has_more(task, hit):
                dealt.add(page_key(hit.url))
                hand.append(hit)
    for hand, (_, queue) in zip(hands, queues, strict=True):
        queue[:] = _spread(hand)
    soon_read = {page_key(hit.url) for task, queue in queues for hit in queue[: task.job.run.pages]}
    for task in tasks:
        task.taken = {*taken, *named, *failed, *soon_read}


def _has_more(task: Assignment, hit: Hit) -> bool:
    """A page is read once. A long document is opened again, for passages that no query has seen."""
    shown = task.job.dossier.shown.get(page_key(hit.url))
    document = task.job.run.lookup.document_pages.get(hit.url)
    return not shown or bool(document and rank_passages(document, task.query, "", set(shown)))


def _spread(hits: list[Hit]) -> list[Hit]:
    """A site's later results wait until every other site has had its turn."""
    seen: Counter[str] = Counter()

    def turn(hit: Hit) -> int:
        seen[site := hit.url if hit.private else site_of(hit.url)] += 1
        return (seen[site] - 1) // PAGES_FROM_ONE_SITE

    return sorted(hits, key=turn)
