"""The style sheets that may hide or strike a page's text: from its own host, or saved in its own folder."""

import os
import threading
import time
import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes

from footnoted.errors import UnreadableError
from footnoted.net.addresses import host_of
from footnoted.readers.html.css import Sheets, imports_of
from footnoted.system import threads

SHEETS_A_PAGE = 12
SECONDS_A_PAGE = 3.0
MOST_CACHED_SHEETS = 500  # The rows of a table may visit thousands of sites.
SAVED_BYTES_A_PAGE = 3_000_000


class StyleSheets:
    """Fetches each sheet once."""

    def __init__(self, download: Callable[[str], str]) -> None:
        self._download = download
        self._packed: dict[str, Future[bytes | None]] = {}
        self._lock = threading.Lock()

    def of(self, page: str, addresses: list[str]) -> Sheets:
        """Those that arrive in time, with the ones that they import."""
        sheets: Sheets = {}
        host, end = host_of(page), time.monotonic() + SECONDS_A_PAGE
        while wanted := [one for one in addresses if host_of(one) == host][: SHEETS_A_PAGE - len(sheets)]:
            fetches = {address: self._fetch(address) for address in wanted}
            arrived = wait(fetches.values(), end - time.monotonic()).done
            imported = []
            for address, fetch in fetches.items():
                packed = fetch.result() if fetch in arrived else None
                text = sheets[address] = zlib.decompress(packed).decode() if packed else None
                imported += imports_of(text or "", address)
            addresses = [address for address in imported if address not in sheets]
        return sheets

    def _fetch(self, address: str) -> Future[bytes | None]:
        with self._lock:
            if address not in self._packed:
                if len(self._packed) >= MOST_CACHED_SHEETS:
                    del self._packed[next(iter(self._packed))]
                self._packed[address] = threads.start(partial(self._pack, address))
            return self._packed[address]

    def _pack(self, address: str) -> bytes | None:
        try:
            return zlib.compress(self._download(address).encode(), 1)
        except UnreadableError:  # A browser too shows the page without it.
            return None


def saved_sheets(page: Path, addresses: list[str]) -> Sheets:
    """Those in the page's own folder or below, with the ones that they import."""
    sheets: Sheets = dict.fromkeys(addresses)
    wanted, room = list(sheets), SAVED_BYTES_A_PAGE
    for address in wanted:
        with suppress(OSError):  # A browser too shows the page without it.
            if (path := _path(page, address)) and (size := path.stat().st_size) <= room:
                room -= size
                text = sheets[address] = path.read_text("utf-8-sig", "replace")
                imported = [one for one in imports_of(text, address) if one not in sheets]
                sheets |= dict.fromkeys(imported)
                wanted += imported
    return sheets


def states_of(page: Path, addresses: Iterable[str]) -> dict[str, str]:
    """Of those that would be loaded. It changes when one comes, changes or goes."""
    states = {}
    for address in filter(lambda address: address.startswith(_folder(page)), addresses):
        states[address] = ""
        with suppress(OSError):
            if path := _path(page, address):
                status = path.stat()
                states[address] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return states


def _folder(page: Path) -> str:
    return page.as_uri().rpartition("/")[0] + "/"


def _path(page: Path, address: str) -> Path | None:
    """Neither a link nor a coded ".." leads out of the folder, and hidden files stay unread."""
    if address.startswith(_folder(page)):
        with suppress(ValueError):
            name = os.fsdecode(unquote_to_bytes(address.removeprefix(_folder(page)).partition("?")[0]))
            path = Path(os.path.realpath(page.parent / name.lstrip("/\\")))
            if path.is_file() and not any(part[0] == "." for part in path.relative_to(page.parent).parts):
                return path
    return None
