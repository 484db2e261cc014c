"""The style sheets that were saved with a web page, in its own folder or below."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

from footnoted.readers.html.linked_sheets import Sheets, imports_of

BYTES_A_PAGE = 3_000_000


def load_sheets(page: Path, sheets: Sheets) -> None:
    """Fill in those that the page's reader missed, and the ones that they import."""
    wanted, room = list(sheets), BYTES_A_PAGE
    for address in wanted:
        with suppress(OSError):  # A browser too shows the page without it.
            if (path := _path(page, address)) and (size := path.stat().st_size) <= room:
                room -= size
                text = sheets[address] = path.read_text("utf-8-sig", "replace")
                imported = [one for one in imports_of(text, address) if one not in sheets]
                sheets |= dict.fromkeys(imported)
                wanted += imported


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
