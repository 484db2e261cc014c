"""Reading a task's pages, all at once."""

import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from footnoted.errors import ExcludedError, OutageError, UnreadableError
from footnoted.evidence.records import Failure, Hit, Page
from footnoted.nodes.researcher.picking import Reading, pick_facts
from footnoted.nodes.researcher.task import Assignment
from footnoted.sources.lookup import as_page
from footnoted.threads import finish, parallel, start


def read_results(task: Assignment, query: str) -> None:
    """Read each queue's best pages at once, start on each as it arrives, and replace those that fail."""
    job, lock = task.job, threading.Lock()
    hits = [*task.named, *(hit for queue in task.queues for hit in queue)]
    picks: dict[Hit, Future[list[Reading]]] = {}
    failed: dict[Hit, UnreadableError] = {}

    def fill_slot(queue: list[Hit]) -> None:
        with job.or_else("a page was left out"):
            while True:
                with lock:
                    if not queue:
                        return
                    hit = queue.pop(0)
                try:
                    page = job.run.lookup.read(hit)
                    picks[hit] = start(partial(pick_facts, job, query, {hit.url: page}))
                    return
                except UnreadableError as error:
                    failed[hit] = error

    # Documents and records are at hand, so even a quick look reads them.
    skimmed = [queue for queue in task.queues if task.skim and queue and not queue[0].private]
    slots = [queue for queue in task.queues if queue not in skimmed for _ in range(job.run.pages)]
    # An answer service names its sources without snippets, and they are what it is asked for.
    leads = [hit for queue in skimmed for hit in queue[: job.run.pages] if not hit.snippet]
    parallel(fill_slot, [*slots, *([hit] for hit in [*task.named, *leads])])

    task.failures += [Failure(hit.url, str(failed[hit])) for hit in hits if hit in failed]
    stand_ins = [hit for hit in hits if hit in failed and not isinstance(failed[hit], ExcludedError)]
    snippets = _snippet_pages([*stand_ins, *(hit for queue in skimmed for hit in queue[: 2 * job.run.pages])])
    futures = [(hit.url, picks[hit]) for hit in hits if hit in picks]
    for is_private in (False, True):
        if pages := {page.url: page for page in snippets if page.private == is_private}:
            futures.append((f"snippets for “{query}”", start(partial(pick_facts, job, query, pages))))

    def collect(subject: str, future: Future[list[Reading]]) -> list[Reading]:
        try:
            return finish(future)
        except OutageError as outage:
            task.outages.append(outage)
            task.failures.append(Failure(subject, "the model server kept failing on it"))
            return []

    task.readings += [
        reading for found in parallel(lambda pair: collect(*pair), futures) for reading in found
    ]
    task.named = []


def _snippet_pages(hits: list[Hit]) -> list[Page]:
    pages = []
    for hit in hits:
        with suppress(UnreadableError):
            pages.append(as_page(hit, hit.snippet, "snippet"))
    return pages
