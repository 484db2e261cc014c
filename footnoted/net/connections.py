"""HTTP under a total deadline, to addresses that were checked, directly or through a proxy.

This sits on httpcore2, below the usual client, because only there can the address be checked as the
socket opens and the deadline be applied to every read. It also means no hidden cookies or redirects.
"""

import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Self
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpcore2
import httpx2

from footnoted.errors import UnreadableError, UsageError
from footnoted.language.text import one_line, shorten
from footnoted.net.addresses import is_local, is_web
from footnoted.net.guard import Guard
from footnoted.net.retry import Deadline, Transient, UnavailableError
from footnoted.net.sockets import Sockets, current_deadline, resolve

# Behind a proxy, this machine's own resolver may never answer for outside names.
LOOKUP_SECONDS_BEHIND_PROXY = 3.0


# Names are always left to the proxy to look up, since the networks that need one often have no other DNS.
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5h", "socks5": "socks5h", "socks5h": "socks5h"}


class Connections:
    """Reusable connections. A failure is Transient if it is worth retrying, else an UnreadableError."""

    def __init__(self, guard: Guard | None = None) -> None:
        self._guard = guard
        self._pools: dict[str | None, tuple[httpcore2.ConnectionPool, Sockets]] = {}  # By proxy.
        self._left_to_proxy: set[str] = set()
        self._lock = threading.Lock()
        self._closed = False

    @contextmanager
    def send(self, request: httpx2.Request, deadline: Deadline) -> Iterator[httpx2.Response]:
        """The response, whose body is decompressed piece by piece as it is read."""
        url = request.url
        target = httpcore2.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        proxy = proxy_for(f"{url.scheme}://{url.netloc.decode()}")
        token = current_deadline.set(deadline)
        try:
            if proxy and self._guard:
                self._guard.check_for_proxy(url.raw_host.decode(), target.origin.port, self._resolve_briefly)
            with self._pool(proxy).stream(
                request.method, target, headers=request.headers.raw, content=request.content or None
            ) as raw:
                response = httpx2.Response(
                    raw.status, headers=raw.headers, content=raw.iter_stream(), request=request
                )
                # Layers multiply: a few bytes could keep the decoders busy past any deadline.
                if "," in response.headers.get("content-encoding", ""):
                    raise UnreadableError("compressed more than once")
                yield response
        except httpx2.DecodingError:
            raise UnreadableError("damaged compression") from None
        except httpcore2.ProxyError as error:
            raise Transient(f"the proxy refused ({shorten(one_line(str(error)), 80)})") from None
        except (httpcore2.NetworkError, httpcore2.TimeoutException):
            raise Transient("connection failed") from None
        except httpcore2.ProtocolError:
            raise Transient("broken or incomplete reply") from None
        finally:
            current_deadline.reset(token)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for pool, sockets in self._pools.values():
            sockets.closed = True
            pool.close()

    def _pool(self, proxy: str | None) -> httpcore2.ConnectionPool:
        with self._lock:
            if self._closed:
                raise UnavailableError("the run has ended")
            if proxy not in self._pools:
                # The proxy is the user's own choice, so its address may be private.
                sockets = Sockets(None if proxy else self._guard, to_proxy=bool(proxy))
                pool = httpcore2.ConnectionPool(
                    ssl_context=Trust(),
                    proxy=_pool_proxy(proxy) if proxy else None,
                    max_connections=None,
                    max_keepalive_connections=20,
                    keepalive_expiry=30,
                    network_backend=sockets,
                )
                self._pools[proxy] = pool, sockets
            return self._pools[proxy][0]

    def _resolve_briefly(self, host: str, port: int) -> list[str]:
        if host in self._left_to_proxy:
            return []
        began = time.monotonic()
        addresses = resolve(host, port, LOOKUP_SECONDS_BEHIND_PROXY)
        if not addresses and time.monotonic() - began >= LOOKUP_SECONDS_BEHIND_PROXY:
            self._left_to_proxy.add(host)  # One such wait for each host is enough.
        return addresses


def _pool_proxy(address: str) -> httpcore2.Proxy:
    proxy = httpx2.Proxy(address)
    context = Trust() if proxy.url.scheme == "https" else None
    return httpcore2.Proxy(str(proxy.url), proxy.raw_auth, ssl_context=context)


@cache
def certificates() -> ssl.SSLContext:
    """Loading them takes long, so all clients share them."""
    return _new_context()


class Trust(ssl.SSLContext):
    """The context to give a client. It loads no certificates until a connection needs them."""

    def __new__(cls) -> Self:
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def wrap_socket(self, *arguments: Any, **options: Any) -> ssl.SSLSocket:
        return _context().wrap_socket(*arguments, **options)

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return _context().wrap_bio(*arguments, **options)


def _context() -> ssl.SSLContext:
    """On macOS and Windows a context asks the system what to trust, and holds a lock through each handshake.

    If one were shared there, a host that stalls would hold up all the others.
    """
    shared = certificates()
    return shared if type(shared) is ssl.SSLContext else _new_context()


def _new_context() -> ssl.SSLContext:
    context = httpx2.create_ssl_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


# Which proxy, if any, the environment or the system names for an address.


def proxy_for(url: str) -> str | None:
    """The proxy's address, in a form that HTTP clients take. A plainly local `url` is reached directly."""
    parts = urlsplit(url)
    if is_local(url) or proxy_bypass(parts.netloc.rpartition("@")[2]):
        return None
    return _proxy_of(parts.scheme)


def check_proxies() -> None:
    """Raise UsageError now for a proxy that could not be used later."""
    for scheme in ("http", "https"):
        _proxy_of(scheme)


def _proxy_of(scheme: str) -> str | None:
    proxies = getproxies()
    # Systems list a SOCKS proxy under "socks", and spell its address as if it spoke HTTP.
    kind = next((kind for kind in (scheme, "all", "socks") if proxies.get(kind, "").strip()), None)
    if kind is None:
        return None
    protocol, _, place = proxies[kind].strip().rpartition("://")
    protocol = "socks" if kind == "socks" else protocol.lower() or "http"
    try:
        proxy = httpx2.URL(f"{_SCHEMES[protocol]}://{place}")
        if is_web(str(proxy.copy_with(scheme="http", userinfo=b""))) and "%" not in proxy.host:
            return str(proxy)
    except (KeyError, ValueError, httpx2.InvalidURL):
        pass
    # The value is not shown, since it may hold a password.
    raise UsageError(
        f"{kind.upper()}_PROXY must be an address such as http://proxy:3128 or socks5://localhost:1080."
    )
