"""Where indexes are kept. Each is a copy of private text, so only its owner can read it, and not for ever."""

import hashlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from footnoted.system.threads import POLL_SECONDS

UNUSED_SECONDS = 30 * 24 * 3600

# What decides an index's content: our own code, by its path in the package, and these libraries.
_CODE = ("__init__.py", "evidence/records.py", "language/*", "readers/**/*", "sources/index/*")
_LIBRARIES = (
    "chardet cssselect docutils lxml markdown-it-py pypdfium2 rapidocr sentencex pystemmer tinycss2 xlrd"
)


def folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("footnoted", appauthor=False).absolute() / "indexes"


def index_path(paths: Sequence[str]) -> Path:
    """One index for each set of named paths."""
    whole = sorted({os.path.realpath(Path(path).expanduser()) for path in paths})
    return folder() / f"{hashlib.sha256(ascii(whole).encode()).hexdigest()[:24]}.sqlite"


def erase_index(paths: Sequence[str]) -> bool:
    """Erase the index of this set of paths, and say whether there was one. The next run makes it anew."""
    path = index_path(paths)
    if not path.exists():
        return False
    with writing(path, lambda: None):
        erase(path)
    return True


def erase_unused() -> None:
    for path in folder().glob("*.sqlite"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > UNUSED_SECONDS:
                erase(path)
                path.with_suffix(".lock").unlink()


def erase(path: Path) -> None:
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    path.unlink(missing_ok=True)


@contextmanager
def writing(path: Path, check: Callable[[], None]) -> Iterator[None]:
    """One run at a time brings an index up to date. The next then finds the work done."""
    from filelock import FileLock, Timeout

    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.parent.chmod(0o700)
    lock = FileLock(path.with_suffix(".lock"), mode=0o600)
    while not lock.is_locked:
        check()
        with suppress(Timeout):
            lock.acquire(timeout=POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


@cache
def release() -> str:
    """Changes with anything that could change what is read from a file, or how it is indexed."""
    from importlib.metadata import PackageNotFoundError, version

    package = Path(__file__).parents[2]
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _CODE for path in package.glob(pattern)):
        if path.is_file() and path.suffix != ".pyc":
            digest.update(path.read_bytes())
    for library in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            digest.update(f"{library} {version(library)}".encode())
    return digest.hexdigest()
