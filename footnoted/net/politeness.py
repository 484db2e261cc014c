"""Politeness to servers: how we name ourselves, and the turns that all runs in the process take."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import quote
from weakref import WeakValueDictionary

from footnoted import __version__
from footnoted.errors import UsageError
from footnoted.net.addresses import host_of
from footnoted.system.threads import POLL_SECONDS

ROBOT_NAME = "footnoted"
CONTACT_CURE = "pass --contact with your email address"

# Their policies ask every program for an email address or a URL.
_SITES_THAT_ASK = re.compile(
    r"(^|\.)(sec\.gov|(wik(ipedia|imedia|idata|isource|ibooks|iquote|inews|ivoyage|tionary)|mediawiki)\.org)$"
)
_REQUEST_TO_DECLARE = re.compile(rb"user[- ]agent|undeclared automated tool", re.IGNORECASE)
_lock = threading.Lock()
_queues: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
_next_start: dict[str, list[float]] = {}  # For each name, when each of its places is free again.


def request_headers(contact: str | None) -> dict[str, str]:
    """The headers of every request. No contact is given unless the user gave one."""
    about = f"{ROBOT_NAME}/{__version__}; research assistant"
    if contact:
        if not re.search(r"\w@\w|\w\.\w", contact):
            raise UsageError("--contact must hold an email address or a URL, such as you@example.org.")
        # Line breaks, brackets and letters outside ASCII would break the header.
        about += "; " + quote(" ".join(contact.split()), safe=" @:/?#&=+,%'<>", errors="replace")
    return {"User-Agent": f"Mozilla/5.0 (compatible; {about})", "Accept-Encoding": "gzip, deflate"}


def asks_for_contact(url: str, refusal: bytes) -> bool:
    """Whether a refusal is likely to be for the lack of a contact, by its site or by what it says."""
    return bool(_SITES_THAT_ASK.search(host_of(url)) or _REQUEST_TO_DECLARE.search(refusal))


@contextmanager
def turn(name: str, at_once: int, pause: Callable[[float], None]) -> Iterator[None]:
    """Wait until fewer than `at_once` threads hold a turn of this name."""
    with _lock:
        queue = _queues.setdefault(name, threading.Semaphore(at_once))
    while not queue.acquire(timeout=POLL_SECONDS):
        pause(0)
    try:
        yield
    finally:
        queue.release()


def pace(name: str, interval: float, pause: Callable[[float], None], most: int = 1) -> None:
    """Wait, so that no `interval` seconds see more than `most` starts of this name."""
    with _lock:
        now = time.monotonic()
        places = _next_start.setdefault(name, [now] * most)
        start = max(now, places.pop(0))
        places.append(start + interval)
    if start > now:
        pause(start - now)
