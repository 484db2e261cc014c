"""What the browser is started with in place of the token, since other users can read a command line."""

import os
import platform
import secrets
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

SECONDS_VALID = 120.0  # A browser's first start can be slow.
USED_TWICE = (
    "The link that opened the browser was used twice, perhaps by somebody else, so its access is withdrawn. "
    "Open the address above instead."
)

Address = tuple[str, int]


class Ticket:
    """Good for one token of its own, which can be withdrawn while the printed one stays."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self.code = secrets.token_urlsafe(32)
        self.token: str | None = None
        self._warn, self._is_used = warn, False
        self._expires = time.monotonic() + SECONDS_VALID

    def redeem(self, client: Address, server: Address) -> str | None:
        if time.monotonic() > self._expires or _may_be_another_user(client, server):
            return None
        if self.token:
            self._warn(USED_TWICE)
        self.token, self._is_used = None if self._is_used else secrets.token_urlsafe(32), True
        return self.token


def _may_be_another_user(client: Address, server: Address) -> bool:
    """Linux lists each socket's owner. Under WSL the browser's socket is Windows's, and is not listed."""
    if sys.platform != "linux" or "microsoft" in platform.release().lower():
        return False
    own = [_as_listed(client), _as_listed(server), str(os.getuid())]
    with suppress(OSError):
        sockets = map(str.split, Path("/proc/net/tcp").read_text("ascii").splitlines())
        return not any([fields[1], fields[2], fields[7]] == own for fields in sockets)
    return True


def _as_listed(address: Address) -> str:
    return f"{int.from_bytes(socket.inet_aton(address[0]), sys.byteorder):08X}:{address[1]:04X}"
