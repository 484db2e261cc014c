"""Arguments that are more likely mistyped than a topic. Taking one for a topic would start a paid run."""

import os
import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NoReturn

from footnoted.errors import UsageError

# What people try, because other programs have it.
USUAL_WORDS = frozenset(
    """
    all cancel clean color colour config configure continue debug doctor dry dryrun exit fast file force
    info init input install interactive key list log login logs ls offline options output overwrite print
    query question quick quiet quit research restart retry run save serve server settings setup show
    silent start status stop test timeout topic update upgrade usage verify web yes
    """.split()  # noqa: SIM905
)
_DOCUMENT = re.compile(
    r"\S+\.(?:md|txt|rst|pdf|docx?|html?|[ct]sv|xlsx?|pptx?|epub|json|ya?ml)", re.IGNORECASE
)
_RUN_ID = re.compile(r"\d{8}-\d{6}-\w+")


def refuse(problem: str, topic: str) -> NoReturn:
    raise UsageError(f'{problem}\nIf it is the topic, put it last, after two dashes: -- "{topic}"')


def refuse_unknown_option(argument: str, flags: Sequence[str]) -> None:
    """`--"some topic"` and `--tides` pass. `--verbos`, `--dry-run` and `--colour=no` do not."""
    flag = argument.partition("=")[0]
    if not re.fullmatch(r"--[A-Za-z_-]+", flag):
        return
    name, names = flag[2:].lower().replace("_", "-"), [known[2:] for known in flags]
    abbreviated = [known for known in names if known.startswith(name) and flag.islower()]
    if near := get_close_matches(name, names, n=1, cutoff=0.8) or abbreviated:
        refuse(f"Unknown option {flag}. Did you mean --{near[0]}?", argument[2:])
    if flag.islower() and ("-" in name or "=" in argument or name in USUAL_WORDS or len(name) == 1):
        refuse(f"Unknown option {flag}. See footnoted --help.", argument[2:])


def refuse_unlikely_topic(words: Sequence[str], commands: Collection[str], flags: Sequence[str]) -> None:
    """`words` are the arguments that no option took."""
    topic = " ".join(words)
    # A command stands alone, or before the file or run that it works on.
    if words and all(_is_file_name(word) or _RUN_ID.fullmatch(word) for word in words[1:]):
        first = words[0].lower()
        if near := _near(first, [*commands, "help", "version"]):
            refuse(f"There is no command {words[0]}. Did you mean {near}?", topic)
        if first in USUAL_WORDS:
            refuse(f"There is no command {words[0]}. See footnoted --help.", topic)
    for word in words:
        name = word.lstrip("–—").partition("=")[0].lower().replace("_", "-")
        if f"--{name}" in flags and (word[0] in "–—" or "=" in word or len(words) == 1):
            refuse(f"Did you mean the option --{name}? It starts with two plain dashes.", topic)
        if _RUN_ID.fullmatch(word):
            refuse(f"To go on with that run, use: footnoted resume {word}", topic)
        if _is_file_name(word) and os.path.exists(word):  # noqa: PTH110
            refuse(f"{word} is a path. Research in it with --docs, or a list of topics with batch.", topic)
        # Within an unquoted sentence it is only a word: what is robots.txt for
        if _is_file_name(word) and (word == words[0] or any(" " in other for other in words)):
            refuse(f"There is no file {word}. Check its name, and put --docs before it.", topic)


def _near(word: str, names: Sequence[str]) -> str | None:
    """The name that `word` misspells, or spells with its letters out of order."""
    close = get_close_matches(word, names, n=1, cutoff=0.8)
    return next(iter(close + [name for name in names if sorted(name) == sorted(word)]), None)


def _is_file_name(word: str) -> bool:
    if "://" in word:
        return False
    is_path = os.path.exists(word) and any(mark in word for mark in "./\\")  # noqa: PTH110
    return is_path or bool(_DOCUMENT.fullmatch(word))
