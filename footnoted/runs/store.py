"""A run's folder: its state, saved after each node, and each finished call, saved as it arrives."""

import json
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from footnoted.errors import FootnotedError, SaveError, UsageError
from footnoted.files import FORMAT, write_atomically
from footnoted.trust import refuse_links

RUNS = ".runs"
STATE = "run.json"
CALLS = "calls"
TEXTS = "texts"
# Pages come many at a time and cost nothing to get again, and a request waits for the note of its cost.
UNSYNCED = ("page-", "unanswered")
ROOM_TO_START = 250_000  # Bytes.


def new_id() -> str:
    return time.strftime("%Y%m%d-%H%M%S-") + secrets.token_hex(3)


def require_room(folder: Path) -> None:
    """Before a run spends anything. Only writing tells of a quota, or of a folder that is read-only."""
    probe = folder / f".{secrets.token_hex(8)}.tmp"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(probe, bytes(ROOM_TO_START), sync=False)
        probe.unlink()
    except OSError as error:
        raise SaveError(_cannot_save(folder, error)) from None


def _cannot_save(folder: Path, error: OSError) -> str:
    out = next((one.parent for one in (folder, *folder.parents) if one.name == RUNS), folder)
    return f"Cannot save in {out}: {error.strerror}. Make room there, or choose another --out."


class Store:
    """Holds the folder's lock until closed. A failed write is tried again later, and ends no run."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        from filelock import FileLock, Timeout

        refuse_links(folder)
        self.folder = folder
        self._warn = warn
        self._unwritten: dict[Path, bytes] = {}
        self._writing = threading.Lock()
        self._open = True
        self.failure = ""  # While something is unwritten: the cause and the cure.
        # The system frees this lock when its process dies, even by kill -9.
        self._lock = FileLock(folder / "lock", timeout=0, thread_local=False)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise FootnotedError(
                f"{folder.name} is open in another process. Wait for it, or stop it."
            ) from None
        except OSError:
            pass  # The first write reports it.

    def write(self, name: str, data: bytes) -> None:
        with self._writing:
            if not self._open:
                return
            self._unwritten[self.folder / name] = data
            try:
                for path in list(self._unwritten):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_atomically(path, self._unwritten[path], sync=not path.name.startswith(UNSYNCED))
                    del self._unwritten[path]
                self.failure = ""
                return
            except OSError as error:
                reason, self.failure = error.strerror, _cannot_save(self.folder, error)
        self._warn(
            f"Cannot save progress in {self.folder} ({reason}). Going on, and trying again at each step."
        )

    def record(self, name: str, data: bytes) -> None:
        self.write(f"{CALLS}/{name}", data)

    def recorded(self, pattern: str) -> Iterator[bytes]:
        return recorded_in(self.folder, pattern)

    def forget_calls(self) -> None:
        """A finished run needs its recorded pages and replies no longer."""
        with self._writing:
            if not self._unwritten:
                for name in (CALLS, TEXTS):
                    shutil.rmtree(self.folder / name, ignore_errors=True)

    def close(self) -> None:
        with self._writing:
            self._open = False
            self._lock.release()


def recorded_in(folder: Path, pattern: str) -> Iterator[bytes]:
    # Some Pythons list the whole folder even for a pattern that is a plain name.
    for path in (folder / CALLS).glob(pattern) if "*" in pattern else [folder / CALLS / pattern]:
        with suppress(OSError):
            yield path.read_bytes()


def find_run(out: Path, name: str | None) -> Path:
    """The folder of the run with this id or path, or else of the latest unfinished run."""
    if name:
        for folder in (out / RUNS / name, Path(name), Path(name).parent):
            if (folder / STATE).is_file() and (folder != Path(name).parent or Path(name).name == STATE):
                return folder
        raise UsageError(f"No run {name} in {out / RUNS}. Check the id, and pass the --out that the run had.")
    for state in sorted((out / RUNS).glob(f"*/{STATE}"), key=lambda path: -path.stat().st_mtime_ns):
        # A damaged run may well be the one meant, so it is chosen and then reported.
        with suppress(ValueError, LookupError, TypeError):
            saved = json.loads(state.read_bytes())
            if saved["format"] <= FORMAT and saved["next_step"] is None:
                continue
        return state.parent
    raise UsageError(f"No unfinished run in {out}. If it was saved elsewhere, pass that folder with --out.")
