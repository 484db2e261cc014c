"""Digests of the files that kept work rests on. A file that was only touched or copied back is unchanged."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from footnoted.prompts.loading import users_prompts
from footnoted.settings import Settings


def file_digest(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def prompts_digest(settings: Settings) -> str:
    if not settings.prompts:
        return ""
    return _digest((name, prompt.template) for name, prompt in users_prompts(settings.prompts).items())


def _digest(contents: Iterable[tuple[str, str]]) -> str:
    return hashlib.sha256(ascii(sorted(contents)).encode()).hexdigest()
