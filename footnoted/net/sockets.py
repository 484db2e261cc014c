"""Sockets that keep to a deadline, and that try each of a host's addresses."""

import socket
import ssl
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from itertools import zip_longest
from typing import Any

import httpcore2

from footnoted.errors import UnreadableError
from footnoted.net.guard import Guard
from footnoted.net.retry import Deadline, Transient, UnavailableError
from footnoted.system import threads

CONNECT_SECONDS = 5.0
HEAD_START_SECONDS = 0.25  # How long one address is tried alone, as RFC 8305 advises.
POLL_SECONDS = 0.25

# Connections are shared, so a socket learns its deadline from the thread that is using it.
current_deadline: ContextVar[Deadline] = ContextVar("deadline")


def resolve(host: str, port: int, seconds: float = float("inf")) -> list[str]:
    """A host's IP addresses; empty if none is found within `seconds`."""
    # The system's resolver takes no timeout, so it is waited for from outside.
    lookup = threads.start(lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    end = time.monotonic() + seconds
    while not wait([lookup], threads.POLL_SECONDS).done:
        current_deadline.get().check()
        if time.monotonic() > end:
            return []
    try:
        return list(dict.fromkeys(str(entry[4][0]) for entry in lookup.result()))
    except (OSError, ValueError):
        return []


class Sockets(httpcore2.NetworkBackend):
    """Opens the sockets of one pool: either straight to hosts that `guard` admits, or to a proxy."""

    def __init__(self, guard: Guard | None, to_proxy: bool) -> None:
        self._guard = guard
        self._to_proxy = to_proxy
        self.failed_at: dict[str, float] = {}  # Addresses that connected and then failed are tried last.
        self.closed = False

    def time_left(self) -> float:
        if self.closed:
            raise UnavailableError("the run has ended")
        return current_deadline.get().left()

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        self.time_left()
        addresses = resolve(host, port)
        if not addresses:
            raise UnavailableError("the proxy's host was not found" if self._to_proxy else "host not found")
        if self._guard:
            addresses = self._guard.choose(host, port, addresses, resolve)
        addresses = sorted(_alternate_families(addresses), key=lambda address: self.failed_at.get(address, 0))
        # Connecting by number leaves no second look-up that could answer differently.
        if winner := self._race(addresses, port):
            return _Stream(*winner, self, has_spares=len(addresses) > 1)
        self.time_left()
        raise Transient("the proxy could not be reached" if self._to_proxy else "connection failed")

    def _race(self, addresses: list[str], port: int) -> tuple[httpcore2.NetworkStream, str] | None:
        """The first address to answer. Each has a head start on the next, so a dead one costs little."""
        untried = list(addresses)
        attempts: dict[Future[httpcore2.NetworkStream], str] = {}
        try:
            while untried or attempts:
                timeout = min(self.time_left(), CONNECT_SECONDS)
                if untried:
                    address = untried.pop(0)
                    connect = partial(httpcore2.SyncBackend().connect_tcp, address, port, timeout)
                    attempts[threads.start(connect)] = address
                for attempt in wait(attempts, HEAD_START_SECONDS, FIRST_COMPLETED).done:
                    address = attempts.pop(attempt)
                    with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                        return attempt.result(), address
                current_deadline.get().check()
            return None
        finally:
            for loser in attempts:
                loser.add_done_callback(_close_if_connected)


class _Stream(httpcore2.NetworkStream):
    def __init__(
        self, stream: httpcore2.NetworkStream, address: str, sockets: Sockets, has_spares: bool
    ) -> None:
        self._stream = stream
        self._address = address
        self._sockets = sockets
        self._has_spares = has_spares

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data = b""
        try:
            data = self._read(max_bytes)
        finally:
            if not data:
                self._try_last_next_time()
        return data

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._sockets.time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        try:
            seconds = self._sockets.time_left()
            if self._has_spares:  # A stalled handshake must leave time for another address.
                seconds = min(seconds / 2, CONNECT_SECONDS)
            self._stream = self._stream.start_tls(ssl_context, server_hostname, seconds)
        except Exception as error:
            self.close()  # The pool does not know this socket yet.
            self._try_last_next_time()
            if isinstance(error.__cause__, ssl.SSLCertVerificationError):
                raise UnreadableError("untrusted TLS certificate") from None
            raise
        return self

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)

    def _read(self, max_bytes: int) -> bytes:
        while True:
            with suppress(httpcore2.ReadTimeout):
                return self._stream.read(max_bytes, min(self._sockets.time_left(), POLL_SECONDS))
            current_deadline.get().check()

    def _try_last_next_time(self) -> None:
        self._sockets.failed_at[self._address] = time.monotonic()


def _alternate_families(addresses: list[str]) -> list[str]:
    """IPv6 and IPv4 in turn, since a network that lacks one of them fails all its addresses alike."""
    is_ipv6_first = ":" in addresses[0]
    first = [address for address in addresses if (":" in address) == is_ipv6_first]
    second = [address for address in addresses if address not in first]
    return [address for pair in zip_longest(first, second) for address in pair if address]


def _close_if_connected(attempt: Future[httpcore2.NetworkStream]) -> None:
    if not attempt.exception():
        attempt.result().close()
