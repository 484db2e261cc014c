"""The way to a model server: its key, its proxy and its time-outs."""

import os
import threading
from collections.abc import Mapping
from typing import Any

import httpx2

from footnoted import __version__
from footnoted.model.failures import Unanswered
from footnoted.net.addresses import with_path
from footnoted.net.connections import Trust
from footnoted.net.proxies import proxy_for
from footnoted.net.retry import Transient
from footnoted.settings import OPENAI_URL, Settings

CONNECT_SECONDS = 10.0
# Whom OpenAI bills, where a key belongs to several.
ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Transport:
    """Plain JSON in and out. Servers stray from the types of OpenAI's SDK, which also takes long to load."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._client: httpx2.Client | None = None
        self._through_proxy = False
        self._lock = threading.Lock()

    def close(self) -> None:
        if self._client:
            self._client.close()

    def post(self, request: dict[str, Any], seconds: float) -> tuple[int, Any, Mapping[str, str]]:
        """The status, body and headers. The body is text if it does not claim to be JSON."""
        timeout = httpx2.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
        client, address = self._opened(), with_path(self._settings.model_url, "/chat/completions")
        try:
            response = client.post(address, json=request, timeout=timeout)
        except httpx2.ReadTimeout:
            raise Unanswered(f"no reply within {seconds:.0f} s") from None
        except (httpx2.ReadError, httpx2.RemoteProtocolError, httpx2.DecodingError) as error:
            raise Unanswered(self._settings.redact(f"the connection broke ({error})")) from None
        except Exception as error:  # A closed client or a SOCKS proxy raises errors of its own.
            route = " through the proxy" if self._through_proxy else ""
            raise Transient(self._settings.redact(f"no connection{route} ({error})")) from None
        try:
            return response.status_code, response.json(), response.headers
        except (ValueError, RecursionError):
            if response.is_success and "json" in response.headers.get("content-type", ""):
                raise Unanswered("a reply with broken JSON") from None
            return response.status_code, response.text.strip(), response.headers

    def _opened(self) -> httpx2.Client:
        with self._lock:
            if self._client is None:
                proxy = proxy_for(self._settings.model_url)
                self._through_proxy = bool(proxy)
                limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
                # With a transport of its own, the client does not look for proxies by itself.
                route = httpx2.HTTPTransport(verify=Trust(), proxy=proxy, limits=limits)
                self._client = httpx2.Client(transport=route, headers=self._headers(), follow_redirects=True)
            return self._client

    def _headers(self) -> dict[str, str]:
        headers = {
            "Authorization": f"Bearer {self._settings.services.get('OPENAI_API_KEY', 'no-key')}",
            "Accept": "application/json",
            "User-Agent": f"footnoted/{__version__}",
        }
        if self._settings.model_url.rstrip("/") == OPENAI_URL:
            headers |= {
                header: os.environ[name] for header, name in ACCOUNT_HEADERS.items() if os.getenv(name)
            }
        return headers
