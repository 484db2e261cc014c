"""HTTP under a total deadline, to addresses that were checked.

This sits on httpcore2, below the usual client, because only there can the address be checked as the
socket opens and the deadline be applied to every read. It also means no cookies and no hidden redirects.
"""

import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import httpcore2
import httpx2

from footnoted import threads
from footnoted.errors import UnreadableError
from footnoted.net.retry import Transient, retrying

ROBOT_NAME = "footnoted"
HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {ROBOT_NAME}/0.1; research assistant)",
    "Accept-Encoding": "gzip, deflate",
}
CONNECT_SECONDS = 5.0
POLL_SECONDS = 0.25

T = TypeVar("T")
Pause = Callable[[float], None]
Guard = Callable[[str, int, list[str]], list[str]]  # Host, port and its IP addresses, to those permitted.


class Deadline:
    """The time left for one page or search, through all its requests and retries."""

    def __init__(self, seconds: float, pause: Pause) -> None:
        self._seconds = seconds
        self._pause = pause
        self._end = time.monotonic() + seconds

    def left(self) -> float:
        if (seconds := self._end - time.monotonic()) <= 0:
            raise UnreadableError(f"timed out after {self._seconds:g} s")
        return seconds

    def check(self) -> None:
        """Raise if time is up or the run must stop."""
        self._pause(0)
        self.left()

    @contextmanager
    def suspended(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        self._end += time.monotonic() - began

    def retrying(self, call: Callable[[], T], attempts: int) -> T:
        """Retry while the wait fits in the time left."""
        failures: list[Transient] = []

        def attempt() -> T:
            try:
                return call()
            except Transient as failure:
                failures.append(failure)
                raise

        def pause(seconds: float) -> None:
            if time.monotonic() + seconds >= self._end:
                raise failures[-1]
            self._pause(seconds)

        return retrying(attempt, pause, attempts)


# Connections are shared, so a socket learns its deadline from the thread that is using it.
_deadline: ContextVar[Deadline] = ContextVar("deadline")


class Connections:
    """A pool of reusable connections. A failure is Transient if it may pass, else an UnreadableError."""

    def __init__(self, guard: Guard | None = None, proxy: str | None = None) -> None:
        through = httpx2.Proxy(proxy) if proxy else None
        self._network = _Network(guard)
        self._pool = httpcore2.ConnectionPool(
            ssl_context=certificates(),
            proxy=httpcore2.Proxy(str(through.url), through.raw_auth) if through else None,
            max_connections=None,
            max_keepalive_connections=20,
            keepalive_expiry=30,
            network_backend=self._network,
        )

    @contextmanager
    def send(self, request: httpx2.Request, deadline: Deadline) -> Iterator[httpx2.Response]:
        """The response, whose body is decompressed piece by piece as it is read."""
        url = request.url
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        token = _deadline.set(deadline)
        try:
            with self._pool.stream(
                request.method, target, headers=request.headers.raw, content=request.content or None
            ) as raw:
                response = httpx2.Response(raw.status, headers=raw.headers, content=raw.iter_stream())
                # Layers multiply: a few bytes could keep the decoders busy past any deadline.
                if "," in response.headers.get("content-encoding", ""):
                    raise UnreadableError("compressed more than once")
                yield response
        except httpx2.DecodingError:
            raise UnreadableError("damaged compression") from None
        except (httpcore2.NetworkError, httpcore2.TimeoutException, httpcore2.ProxyError) as error:
            if "CERTIFICATE" in str(error).upper():
                raise UnreadableError("untrusted TLS certificate") from None
            raise Transient("connection failed") from None
        except httpcore2.ProtocolError:
            raise Transient("broken or incomplete reply") from None
        finally:
            _deadline.reset(token)

    def close(self) -> None:
        self._network.closed = True
        self._pool.close()


class _Network(httpcore2.NetworkBackend):
    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self.closed = False

    def time_left(self) -> float:
        if self.closed:
            raise UnreadableError("the run has ended")
        return _deadline.get().left()

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore2.NetworkStream:
        self.time_left()
        addresses = _resolve(host, port)
        # Connecting by number leaves no second look-up that could answer differently.
        for address in self._guard(host, port, addresses) if self._guard else addresses:
            timeout = min(self.time_left(), CONNECT_SECONDS)
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return _Stream(httpcore2.SyncBackend().connect_tcp(address, port, timeout), self)
        raise httpcore2.ConnectError


class _Stream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream, network: _Network) -> None:
        self._stream = stream
        self._network = network

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            with suppress(httpcore2.ReadTimeout):
                return self._stream.read(max_bytes, min(self._network.time_left(), POLL_SECONDS))
            _deadline.get().check()

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._network.time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore2.NetworkStream:
        try:
            self._stream = self._stream.start_tls(ssl_context, server_hostname, self._network.time_left())
        except UnreadableError:
            self.close()  # The pool does not know this socket yet.
            raise
        return self

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)


@cache
def certificates() -> ssl.SSLContext:
    """Loading them takes longer than the rest of a run's set-up, so all clients share them."""
    return httpx2.create_ssl_context()


def _resolve(host: str, port: int) -> list[str]:
    # The system's resolver takes no timeout, so it is waited for from outside.
    lookup = threads.start(lambda: socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    try:
        entries = threads.finish(lookup, _deadline.get().check)
    except (socket.gaierror, UnicodeError):
        raise UnreadableError("host not found") from None
    return list(dict.fromkeys(str(entry[4][0]) for entry in entries))
