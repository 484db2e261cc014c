"""A seal tells the settings that this user saved from those that came with a stranger's folder."""

import hmac
import json
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def seal(folder: Path, *contents: object) -> str:
    """A signature that holds for this user and folder only. Empty if no secret can be kept."""
    try:
        secret = _secret()
    except (OSError, RuntimeError):
        return ""
    message = json.dumps([os.path.realpath(folder), *contents], sort_keys=True)
    return hmac.new(secret, message.encode(), "sha256").hexdigest()


def _secret() -> bytes:
    path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "footnoted", "secret")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as file:  # Only its owner can read it.
            file.write(secrets.token_bytes(32))
            file.flush()
            with suppress(FileExistsError):  # Of runs that start together, the first one wins.
                os.link(file.name, path)
    return path.read_bytes()
