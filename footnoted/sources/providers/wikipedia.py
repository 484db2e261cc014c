"""Wikipedia's own search."""

from urllib.parse import quote

from footnoted.evidence.records import Hit
from footnoted.net.turns import turn
from footnoted.sources.providers.base import Provider, entries, fit, hit

API = "/w/api.php"


class Wikipedia(Provider):
    label = "Wikipedia"
    url_variable = "WIKIPEDIA_BASE_URL"
    default_url = "https://en.wikipedia.org"
    keyless_interval = 0.3

    def search(self, query: str, limit: int) -> list[Hit]:
        fields = {
            "action": "query",
            "list": "search",
            "srsearch": fit(query, 300),
            "srlimit": min(limit, 50),
            "format": "json",
        }
        with turn("Wikipedia's API", 3, self.pause):
            reply = self.call("" if self.url.endswith(API) else API, params=fields)
        if "error" in reply:
            raise self.failure(reply["error"]["info"])
        results = entries(reply["query"]["search"])
        return [hit(self._address(r["title"]), r["title"], r.get("snippet")) for r in results]

    def _address(self, title: str) -> str:
        return f"{self.url.removesuffix(API)}/wiki/" + quote(title.replace(" ", "_"), safe="/:(),")
