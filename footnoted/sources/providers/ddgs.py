"""ddgs, which reads the result pages of public search engines and needs no key."""

from footnoted import threads
from footnoted.evidence.records import Hit
from footnoted.net.connections import Deadline
from footnoted.net.retry import Transient
from footnoted.sources.providers.base import Provider, fit, hit

# Left to choose, ddgs asks encyclopedias first.
ENGINES = "duckduckgo,brave,mojeek,yahoo,startpage"


class Ddgs(Provider):
    label = "ddgs"
    keyless_interval = 0.75

    def search(self, query: str, limit: int) -> list[Hit]:
        from ddgs import DDGS
        from ddgs.exceptions import DDGSException, TimeoutException

        def ask() -> list[dict[str, str]]:
            period = self.scope.period
            words = fit(query, 400, self.scope.operators)
            return DDGS().text(words, timelimit=period and period[0], max_results=limit, backend=ENGINES)

        def attempt(deadline: Deadline) -> list[dict[str, str]]:
            try:
                return threads.finish(threads.start(ask), deadline.check)
            except TimeoutException:
                raise Transient("the search engines timed out") from None
            except DDGSException as error:
                # A block and an empty page raise the same error.
                is_silent = "No results" in str(error)
                cause = "no results, which usually means blocked or throttled"
                raise Transient(cause if is_silent else "the search engines could not be reached") from None

        return [hit(r.get("href"), r.get("title"), r.get("body")) for r in self.persist(attempt, 2)]
