"""The style sheets of a page's own host, which may hide or strike some of its text. Each is fetched once."""

import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from footnoted import threads
from footnoted.errors import UnreadableError
from footnoted.net.addresses import host_of
from footnoted.readers.html.linked_sheets import Sheets, imports_of

SHEETS_A_PAGE = 12
SECONDS_A_PAGE = 3.0
KEPT_SHEETS = 500  # The rows of a table may visit thousands of sites.


def own_sheets(page: str, addresses: list[str]) -> list[str]:
    return [address for address in addresses if host_of(address) == host_of(page)]


class StyleSheets:
    def __init__(self, download: Callable[[str], str]) -> None:
        self._download = download
        self._packed: dict[str, Future[bytes | None]] = {}
        self._lock = threading.Lock()

    def of(self, page: str, addresses: list[str]) -> Sheets:
        """Those that arrive in time, with the ones that they import."""
        sheets: Sheets = {}
        end = time.monotonic() + SECONDS_A_PAGE
        while wanted := own_sheets(page, addresses)[: SHEETS_A_PAGE - len(sheets)]:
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
                if len(self._packed) >= KEPT_SHEETS:
                    del self._packed[next(iter(self._packed))]
                self._packed[address] = threads.start(partial(self._pack, address))
            return self._packed[address]

    def _pack(self, address: str) -> bytes | None:
        try:
            return zlib.compress(self._download(address).encode(), 1)
        except UnreadableError:  # A browser too shows the page without it.
            return None
