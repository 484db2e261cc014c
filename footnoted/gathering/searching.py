"""Searching for each task, and sharing the results out so that no page is read twice."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest

from footnoted.errors import LimitError, SearchError
from footnoted.evidence.records import Failure, Hit
from footnoted.gathering.records import Background, Effort, Results, Sources
from footnoted.net.addresses import page_key, site_of
from footnoted.system.threads import parallel

PAGES_FROM_ONE_SITE = 2
SECOND_LOOKS = 3  # A page that was read before gets another look if it ranks this high.
SENTENCES_A_PLACE = 30


def search(query: str, sources: Sources, background: Background, effort: Effort) -> Results:
    results = Results(query)

    def attempt(ask: Callable[[], list[Hit]]) -> list[Hit] | SearchError | LimitError:
        try:
            return ask()
        except (SearchError, LimitError) as error:
            return error

    searches = sources.searches(query, 3 * effort.pages + len(background.shown), effort.skim)
    for outcome in parallel(attempt, searches):
        if isinstance(outcome, LimitError):
            results.limit = outcome.message
        elif isinstance(outcome, SearchError):
            results.refusal = str(outcome)
            results.failures.append(Failure(f"the search “{query}”", str(outcome), query))
        else:
            results.queues.append(outcome)
    return results


def share_out(
    results: Sequence[Results], background: Background, effort: Effort, taken: Mapping[str, str] | None = None
) -> None:
    """Give each page to the query that ranks it highest, so that nothing depends on a thread's speed."""
    readers = dict(taken or {}) | {_place(hit): result.query for result in results for hit in result.extra}
    given = {*readers, *map(page_key, background.skipped)}
    queues = [(result, queue) for result in results for queue in result.queues]
    shares: list[list[Hit]] = [[] for _ in queues]
    for rank, hits in enumerate(zip_longest(*(queue for _, queue in queues))):
        for share, (result, _), hit in zip(shares, queues, hits, strict=True):
            if hit is None or _place(hit) in given:
                continue
            shown = background.shown.get(page_key(hit.url))
            if not shown or not set(hit.leads) <= set(shown):
                share.append(hit)
            elif rank < SECOND_LOOKS:
                result.extra.append(hit)
                readers[_place(hit)] = result.query
            else:
                continue
            given.add(_place(hit))

    best = [(result, hit) for result, queue in queues for hit in queue[:SECOND_LOOKS] if not hit.leads]
    for share, (result, queue) in zip(shares, queues, strict=True):
        queue[:] = _spread(share)
        readers |= {_place(hit): result.query for hit in queue[: effort.pages]}
    for result in results:
        result.taken = readers
    # A long page has more passages than one task is shown.
    for result, hit in best:
        if (reader := readers.get(_place(hit), result.query)) != result.query:
            result.shared[hit] = reader


def _place(hit: Hit) -> str:
    """Two queries that lead to different parts of a long document may both read it."""
    part = hit.leads[0] // SENTENCES_A_PLACE if hit.leads else 0
    return f"{page_key(hit.url)}#{part}" if part else page_key(hit.url)


def _spread(hits: list[Hit]) -> list[Hit]:
    """A site's later results wait until every other site has had its turn."""
    seen: Counter[str] = Counter()

    def turn(hit: Hit) -> int:
        seen[site := hit.url if hit.private else site_of(hit.url)] += 1
        return (seen[site] - 1) // PAGES_FROM_ONE_SITE

    return sorted(hits, key=turn)
