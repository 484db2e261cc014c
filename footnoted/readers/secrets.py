"""Data files that are no documents, and whose text must not reach a model unless the user names them."""

import re
from pathlib import PurePath

from footnoted.readers.file import File

DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml", ".ipynb")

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


def why_withheld(file: File) -> str:
    """Why a file that was only come across, in a folder or a mail, is not read. Empty if it may be."""
    if file.suffix not in DATA_SUFFIXES or not file.data.strip():
        return ""
    stem, text, is_data = PurePath(file.name).stem, file.text, file.suffix != ".ipynb"
    if is_data and (_PROGRAM_FILE.fullmatch(stem) or _OWN_FILE.search(text)):
        return "a program's own file"
    if (is_data and _KEY_FILE.search(stem)) or _SECRET_VALUE.search(text) or _has_secret_field(text):
        return "may hold passwords or keys"
    return ""


def _has_secret_field(text: str) -> bool:
    """The slow pattern is tried only around the words that it needs."""
    words = _SECRET_WORD.finditer(text)
    return any(_SECRET_FIELD.search(text, max(0, word.start() - 60), word.end() + 300) for word in words)
