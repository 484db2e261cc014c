"""The way to a model server: the SDK, its proxy and its time-outs."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import httpx2

from footnoted.model.failures import Unanswered
from footnoted.net.connections import certificates
from footnoted.net.proxies import proxy_for
from footnoted.net.retry import Transient
from footnoted.settings import Settings

if TYPE_CHECKING:
    import openai

CONNECT_SECONDS = 10.0


class Transport:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sdk: openai.OpenAI | None = None
        self._through_proxy = False
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._sdk:
            self._sdk.close()

    def post(self, request: dict[str, Any], seconds: float) -> tuple[int, Any, Mapping[str, str]]:
        """The status, body and headers. The body is text if it does not claim to be JSON."""
        import openai

        timeout = openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        sdk = self._opened()
        try:
            # Plain JSON in and out: servers stray from the SDK's types, which also take long to load.
            response = sdk.post(
                "/chat/completions", cast_to=httpx2.Response, body=request, options={"timeout": timeout}
            )
        except openai.APIStatusError as error:
            return error.status_code, error.body, error.response.headers
        except openai.APIConnectionError as error:
            cause = error.__cause__
            if isinstance(cause, httpx2.ReadTimeout):
                raise Unanswered(f"no reply within {seconds:.0f} s") from None
            route = " through the proxy" if self._through_proxy else ""
            raise Transient(self._settings.redact(f"no connection{route} ({cause or error})")) from None
        try:
            return response.status_code, response.json(), response.headers
        except (ValueError, RecursionError):
            if "json" in response.headers.get("content-type", ""):
                raise Unanswered("a reply with broken JSON") from None
            return response.status_code, response.text, response.headers

    def _opened(self) -> "openai.OpenAI":
        import openai

        with self._lock:
            if self._sdk is None:
                url = self._settings.model_url
                self._sdk = openai.OpenAI(
                    base_url=url,
                    api_key=self._settings.services.get("OPENAI_API_KEY", "no-key"),
                    max_retries=0,
                    # With a transport of its own, the client does not look for proxies by itself.
                    http_client=openai.DefaultHttpxClient(transport=self._route_to(url)),
                )
            return self._sdk

    def _route_to(self, url: str) -> httpx2.HTTPTransport:
        proxy = proxy_for(url)
        self._through_proxy = bool(proxy)
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
        return httpx2.HTTPTransport(verify=certificates(), proxy=proxy, limits=limits)
