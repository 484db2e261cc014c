"""Which proxy, if any, the environment or the system names for an address."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx2

from footnoted.errors import UsageError
from footnoted.net.addresses import is_local, is_web

# Names are always left to the proxy to look up, since the networks that need one often have no other DNS.
_SCHEMES = {"http": "http", "https": "https", "socks": "socks5h", "socks5": "socks5h", "socks5h": "socks5h"}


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
