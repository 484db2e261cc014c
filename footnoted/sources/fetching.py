"""Fetching a page: the address guard, robots.txt, redirects and the limits on time and size."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO

import httpx2
from protego import Protego

from footnoted.errors import ExcludedError, UnreadableError
from footnoted.evidence.records import Page
from footnoted.net.addresses import is_named, is_public, is_web
from footnoted.net.connections import HEADERS, ROBOT_NAME, Connections, Deadline, Pause
from footnoted.net.retry import Transient, is_transient, retry_after
from footnoted.net.turns import turn
from footnoted.readers import reading as readers
from footnoted.sources.scope import Scope

PAGE_SECONDS = 15.0
ATTEMPTS = 3
MAX_REDIRECTS = 10
REQUESTS_PER_HOST = 4
MAX_ROBOTS_BYTES = 512 * 1024
IN_MEMORY_BYTES = 1_000_000  # A longer body waits on disk, so that many at once cost no memory.
ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5"
BLOCKS = (401, 403, 406, 429, 503, 999)  # The statuses with which sites turn programs away.

_PDF = re.compile(rb"\W{0,8}%PDF-\d")


class BlockedError(UnreadableError):
    """A public page that passed every check but would not show its text. A scraper may do better."""

    def __init__(self, reason: str, url: str) -> None:
        super().__init__(reason)
        self.url = url


class _Busy(Transient):
    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(f"HTTP {response.status_code}", retry_after(response.headers))
        self.status = response.status_code


class _Refused(UnreadableError):
    """An address that we will not follow."""


@dataclass
class _Reply:
    url: httpx2.URL
    status: int
    headers: httpx2.Headers


class Fetcher:
    def __init__(self, scope: Scope, allowed_hosts: tuple[str, ...], pause: Pause) -> None:
        self._scope = scope
        self._allowed_hosts = allowed_hosts
        self._pause = pause
        self._connections = Connections(self._guard)
        self._robots: dict[str, Protego | str] = {}  # An origin's rules, or why they could not be had.

    def read(self, address: str) -> Page:
        deadline = Deadline(PAGE_SECONDS, self._pause)
        try:
            with SpooledTemporaryFile(IN_MEMORY_BYTES) as body:
                reply = self._follow(address, deadline, partial(_save, body), self._obey_robots)
                if reply.status not in (200, 203):
                    raise self._failure(f"HTTP {reply.status}", reply.url, reply.status in (202, *BLOCKS))
                return self._parse(body, reply)
        except OSError as error:
            raise UnreadableError(f"could not be stored: {error.strerror}") from None

    def close(self) -> None:
        self._connections.close()

    def _guard(self, host: str, port: int, addresses: list[str]) -> list[str]:
        if is_named(host, port, self._allowed_hosts):
            return addresses
        if public := list(filter(is_public, addresses)):
            return public
        raise _Refused(f"private address; to read it, pass --allow-host {host}")

    def _follow(
        self,
        address: str,
        deadline: Deadline,
        keep: Callable[[httpx2.Response], None],
        permit: Callable[[httpx2.URL, Deadline], None] = lambda url, deadline: None,
    ) -> _Reply:
        """Follow redirects, checking each address afresh. `keep` takes the body of a good response."""
        url = httpx2.URL()
        for _ in range(MAX_REDIRECTS + 1):
            url = _join(url, address)
            self._scope.require(str(url))
            permit(url, deadline)
            try:
                reply = deadline.retrying(partial(self._get, url, deadline, keep), ATTEMPTS)
            except _Busy as busy:
                return _Reply(url, busy.status, httpx2.Headers())
            except Transient as failure:
                raise UnreadableError(str(failure)) from None
            if reply.status not in (301, 302, 303, 307, 308) or "location" not in reply.headers:
                return reply
            address = reply.headers["location"]
        raise _Refused("too many redirects")

    def _get(self, url: httpx2.URL, deadline: Deadline, keep: Callable[[httpx2.Response], None]) -> _Reply:
        request = httpx2.Request("GET", url, headers=HEADERS | {"Accept": ACCEPT})
        with ExitStack() as stack:
            with deadline.suspended():
                stack.enter_context(turn(url.host.rstrip("."), REQUESTS_PER_HOST, self._pause))
            response = stack.enter_context(self._connections.send(request, deadline))
            if response.status_code in (200, 203):
                keep(response)
            elif _declared_size(response) in range(65536):
                for _ in response.iter_raw():  # Read to the end, the connection can be used again.
                    pass
            if is_transient(response.status_code) and response.status_code < 600:
                raise _Busy(response)
            return _Reply(url, response.status_code, response.headers)

    def _obey_robots(self, url: httpx2.URL, deadline: Deadline) -> None:
        address = str(url.copy_with(raw_path=b"/robots.txt"))
        with ExitStack() as stack:
            with deadline.suspended():
                stack.enter_context(turn(f"{id(self)} {address}", 1, self._pause))
            if address not in self._robots:
                self._robots[address] = self._fetch_robots(address, deadline)
        rules = self._robots[address]
        if isinstance(rules, str):
            raise UnreadableError(rules)
        if not rules.can_fetch(str(url), ROBOT_NAME):
            raise UnreadableError("disallowed by robots.txt")

    def _fetch_robots(self, address: str, deadline: Deadline) -> Protego | str:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        start = bytearray()
        is_hurried = deadline.left() < PAGE_SECONDS / 2

        def keep_start(response: httpx2.Response) -> None:
            start.clear()
            for chunk in response.iter_bytes():
                start.extend(chunk[: MAX_ROBOTS_BYTES - len(start)])
                if len(start) == MAX_ROBOTS_BYTES:
                    break

        try:
            status = self._follow(address, deadline, keep_start).status
        except (_Refused, ExcludedError):
            return Protego.parse("")
        except UnreadableError as error:
            if is_hurried:  # One slow redirect must not close a whole site for the run.
                raise
            return str(error)
        if status in range(500, 600):
            return f"HTTP {status} for robots.txt"
        return Protego.parse(start.decode("utf-8-sig", "replace"))

    def _parse(self, body: IO[bytes], reply: _Reply) -> Page:
        content_type = reply.headers.get("content-type", "")
        with ExitStack() as stack:
            if body.tell() > IN_MEMORY_BYTES:
                stack.enter_context(turn("large page", 1, self._pause))
            body.seek(0)
            try:
                return readers.read_bytes(body.read(), str(reply.url), content_type)
            except UnreadableError as error:
                raise self._failure(str(error), reply.url, "html" in content_type.lower()) from None

    def _failure(self, reason: str, url: httpx2.URL, is_block: bool) -> UnreadableError:
        port = url.port or (443 if url.scheme == "https" else 80)
        if is_block and not is_named(url.raw_host.decode(), port, self._allowed_hosts):
            return BlockedError(reason, str(url))
        return UnreadableError(reason)


def _join(base: httpx2.URL, address: str) -> httpx2.URL:
    """The address to request, without credentials or fragment."""
    try:
        url = base.join(address.strip())
        if is_web(str(url)) and "%" not in url.host:
            return url.copy_with(userinfo=b"", fragment=None)
    except (httpx2.InvalidURL, ValueError):
        pass
    raise _Refused("not a valid http(s) address")


def _declared_size(response: httpx2.Response) -> int:
    return int(response.headers.get("content-length", -1))


def _save(body: IO[bytes], response: httpx2.Response) -> None:
    body.seek(0)
    body.truncate()
    start = b""
    for chunk in response.iter_bytes():
        start += chunk[: 16 - len(start)]
        limit = readers.MAX_PDF_BYTES if _PDF.match(start) else readers.MAX_PAGE_BYTES
        size = max(body.tell() + len(chunk), _declared_size(response) if len(start) == 16 else 0)
        if size > limit:
            raise UnreadableError(f"larger than {limit // 1_000_000} MB")
        body.write(chunk)
