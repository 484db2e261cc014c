"""Exports and a batch's index are written again under the same name, and users may have edited them."""

import hashlib
import itertools
import os
from collections.abc import Callable
from pathlib import Path

from footnoted.system.files import write_atomically

WRITTEN, REPLACED = ".written", "replaced"  # Folders, beside the files that they are about.


def write_sparing_edits(path: Path, data: bytes, notify: Callable[[str], None]) -> None:
    """A file that is not as it was written is moved away first."""
    new = _receipt(path, data)
    old = _receipt(path, path.read_bytes()) if path.exists() else new
    if old != new and not old.exists():
        names = itertools.chain([path.name], (f"{path.stem} ({n}){path.suffix}" for n in itertools.count(2)))
        kept = next(one for name in names if not (one := path.parent / REPLACED / name).exists())
        kept.parent.mkdir(exist_ok=True)
        path.rename(kept)
        notify(f"The earlier {path.suffix} file may hold edits, so it was moved to {kept}")
    new.parent.mkdir(exist_ok=True)
    write_atomically(new, b"", sync=False)
    write_atomically(path, data)
    if old != new:
        old.unlink(missing_ok=True)


def _receipt(path: Path, data: bytes) -> Path:
    """An empty file, whose presence says that we wrote these bytes under this name."""
    return path.parent / WRITTEN / hashlib.sha256(os.fsencode(path.name) + data).hexdigest()[:32]
