"""Data files that are no documents, and whose text must not reach a model unless the user names them."""

import re
from pathlib import Path, PurePath

from footnoted.text import decode

DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml", ".ipynb")
MAX_BYTES = 100_000_000

_TOO_LARGE = "too large to be searched for passwords and keys: name it to have it read"
_KEY_FILE = re.compile(
    r"(?<![a-z])(?:secrets?|credentials?|creds|passwords?|tokens?|keys?|keystore|keyfile|auth|cookies|wallet"
    r"|service.?account|vault|logins)(?![a-z])",
    re.I,
)
_PROGRAM_FILE = re.compile(
    r"(?:.*[.-])?(?:lock|shrinkwrap|settings|config|tfstate|tfvars)(?:\..*)?|[tj]sconfig.*|appsettings.*"
    r"|package|composer|pom",
    re.I,
)
_SECRET = (
    r"[\w.:-]{0,40}?(?:pass(?:word|wd|phrase)(?:.?hash)?|pwd|secret|(?:api|access|private|secret|account|auth"
    r"|signing|encryption|licen[cs]e).?key(?:.?id)?|(?<!page)(?<!page_)(?<!next_)token|credentials?"
    r"|authorization|connection.?strings?|cookie)"
)
_SECRET_FIELD = re.compile(
    # A field of JSON, an attribute or an assignment; an element; a setting that an attribute names.
    rf"""(?<![\w.:-]){_SECRET}\\?["']?\s{{0,9}}[:=]\s{{0,9}}\\?["'][^"'\\\s]"""
    rf"""|<{_SECRET}(?:\s[^<>]{{0,200}})?>\s{{0,80}}[^<\s]"""
    rf"""|(?:name|key)"?\s?[:=]\s?["']{_SECRET}["']|"auth"\s?:\s?"|<key>{_SECRET}</key>""",
    re.I,
)
_SECRET_WORD = re.compile("pass|pwd|secret|key|token|credential|auth|connection|cookie", re.I)
_SECRET_VALUE = re.compile(
    r"PRIVATE KEY|\b(?:sk-[\w-]{20}|[sr]k_live_|gh[pousr]_\w{20}|github_pat_|xox[abprs]-|AKIA[A-Z0-9]{16}"
    r"|AIza[\w-]{30}|hf_\w{30}|tvly-|eyJ[\w-]{10,200}\.eyJ)|://[^\s/:@\"]{1,80}:[^\s/@\"]{1,80}@"
    r"|[;\"](?:Password|Pwd|AccountKey)=[^\s\"]|\"kty\"\s?:|\"ciphertext\"\s?:"
)
_OWN_FILE = re.compile(r'"markdown_report"\s?:|"lockfileVersion"\s?:')


def why_file_is_withheld(path: Path) -> str:
    if path.suffix.lower() not in DATA_SUFFIXES:
        return ""
    try:
        is_in_reach = path.is_file() and path.stat().st_size <= MAX_BYTES
        return why_withheld(path.name, decode(path.read_bytes())) if is_in_reach else _TOO_LARGE
    except OSError:
        return ""  # Reading it will fail too, and say why.


def why_withheld(name: str, text: str) -> str:
    """Why a file that was only come across, in a folder or a mail, is not read. Empty if it may be."""
    path = PurePath(name)
    if path.suffix.lower() not in DATA_SUFFIXES:
        return ""
    is_data = path.suffix.lower() != ".ipynb"
    if is_data and (_PROGRAM_FILE.fullmatch(path.stem) or _OWN_FILE.search(text)):
        return "a program's own file: name it to have it read"
    if (is_data and _KEY_FILE.search(path.stem)) or _SECRET_VALUE.search(text) or _has_secret_field(text):
        return "may hold passwords or keys: name it to have it read"
    return ""


def _has_secret_field(text: str) -> bool:
    """The slow pattern is tried only around the words that it needs."""
    words = _SECRET_WORD.finditer(text)
    return any(_SECRET_FIELD.search(text, max(0, word.start() - 60), word.end() + 300) for word in words)
