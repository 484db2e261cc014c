"""Which words of a note or a listed item name a source. All the others are claims."""

import re

import regex

from footnoted.jobs.verification.claim_signs import (
    has_figure,
    has_verb,
    running_words,
    states_a_figure,
    states_something,
)
from footnoted.jobs.verification.marks import (
    ADDRESS,
    HELD,
    MARKDOWN_LINK,
    Scanner,
    addresses_in,
    has_mark,
    link,
    plain,
)
from footnoted.language.sentences import ends_sentence, split_sentences

_BACKLINKS = re.compile(r"^(?:<a id[^>]*></a>|</?sup>|[\s↑^*]|\[[^\]]*\]\(<?#[^)]*\))*(?<!\*)")
_NAME = r"(?:\p{Ll}{2,3} )?\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’-]+)?"
_PERSON = rf"(?:{_NAME},? (?:(?:\p{{Lu}}\.[ -]?)+|\p{{Lu}}{{1,3}}(?=[,.]))|(?:\p{{Lu}}\.[ -]?)+{_NAME})"
_DATE = r"\((?:[^()]{0,20}\d{4}[^()]{0,20}|n\.d\.[^()]{0,3})\)|\d{4}[a-z]?(?=\.)"
# Authors, perhaps a date, and a title: "Hale, J., & Roy, K. (2019). Piers." or "Port Agency (2021). Piers."
_AUTHORS_AND_TITLE = regex.compile(
    rf"(?:(?:{_PERSON}(?:[,;&. ]|and |et al)*+)++(?P<date>{_DATE})?"
    rf"|(?:\p{{Lu}}[\p{{L}}'’.-]*[,;]? |(?:of|for|and|the|&|et al\.) )++(?P<date>{_DATE})\.)"
    rf"[.,]?+\s*+(?![\p{{Ll}}:—–])(?:{HELD}|.*?(?:[.?!](?=\s|$)|(?={HELD})|$))"
)
# Gemini gives the page's title, its site, the day of the visit in any language, and the address.
_TITLE_AND_VISIT = re.compile(
    rf".{{0,400}}(?:, accessed |[-–|] [^,]{{1,60}}, )[^,]{{1,30}}\d, \d{{4}}\S*(?: \S+)?[,，](?= ?{HELD}$)"
)
_ASIDE = re.compile(rf"[(（]{HELD}[)）]")
_DATED = re.compile(r"\b(?:(?:1[5-9]|20)\d\d|n\.d\.)")
_QUOTED = re.compile(r'"[^"]{1,300}"|“[^”]{1,300}”')
_AFTER_A_SOURCE = re.compile(rf"(?<=^{HELD})(?:\**\s?[—–:-]\**\s+|\s(?=[A-Z]))")
_NAMES_A_WORK = re.compile(rf"{_DATED.pattern}|\w\.[a-z]{{2,5}}\b")


def split_entry(text: str, is_cited: bool, is_note: bool = False) -> tuple[str, str]:
    """What names a source, and what remains to be checked. Either may be empty.

    `is_cited` says that a mark leads here. A note, unlike an item of a list, is often written in sentences.
    """
    holder = Scanner(lambda key: False)
    held = " ".join(re.sub(HELD, "", _BACKLINKS.sub("", text)).split())
    for pattern in (MARKDOWN_LINK, ADDRESS, _QUOTED):
        held = pattern.sub(lambda found: holder.hold(_restored(found[0], holder)), held)
    head = _formal_opening(held, holder)
    rest = held[len(head) :].strip()
    pieces = [piece for part in _AFTER_A_SOURCE.split(rest, 1) for piece in split_sentences(part)]
    texts = [_restored(piece, holder) for piece in pieces]
    typed = [at for at, one in enumerate(texts) if ADDRESS.search(plain(one))]
    linked = [at for at, one in enumerate(texts) if any(addresses_in(one))]

    def is_claim(at: int) -> bool:
        words = _own_words(pieces[at], holder, has_titles=is_cited or bool(head))
        is_sentence = ends_sentence(words) and running_words(words) >= 3
        if has_mark(texts[at]):
            return True
        if words.endswith("?") and not has_figure(words):
            return False
        if _ASIDE.search(pieces[at]) and not is_cited and re.search(r"\d", words):
            return True
        if head and not any(addresses_in(" ".join([_restored(head, holder), *texts[:at]]))):
            return has_verb(words)  # The journal or publisher may have any other words and figures.
        if typed and at <= typed[-1]:
            is_title = is_cited and not is_note and at == typed[-1] and not ends_sentence(words)
            return (
                states_a_figure(words)
                if is_title
                else states_something(words) or (is_sentence and not is_cited)
            )
        if linked and at > linked[0]:
            return states_something(words) or is_sentence
        return states_something(words) or running_words(words) >= 2

    first = next(filter(is_claim, range(len(pieces))), len(pieces))
    source = " ".join([_restored(head, holder), *texts[:first]]).strip()
    is_named = _NAMES_A_WORK.search(source) or any(addresses_in(source))
    if not (is_named or (is_cited and first == len(pieces))):
        source, first = "", 0
    claims = []
    for at in range(first, len(pieces)):
        if at > first and at in linked and not is_claim(at):
            source += f" {texts[at]}"
            claims.append(_as_mark(texts[at]))
        else:
            claims.append(texts[at])
    remark = " ".join(claims)
    if remark and not (has_mark(remark) or any(addresses_in(remark))):
        remark += _as_mark(source)
    return source.strip(), remark


def _formal_opening(held: str, holder: Scanner) -> str:
    """In a style of reference that says where the title stands, the words up to its end."""
    found = _AUTHORS_AND_TITLE.match(held) if _DATED.search(held) else None
    if found and not found["date"] and states_a_figure(found[0]):
        found = None  # "Plan B. It has 41 gates." opens as "Marsh A. Weirs." does.
    opening = next((one[0] for one in (found, _TITLE_AND_VISIT.match(held)) if one), "")
    return "" if has_mark(_restored(opening, holder)) else opening


def _own_words(piece: str, holder: Scanner, has_titles: bool) -> str:
    """Without addresses, and without the titles that links and quotation marks hold."""

    def words(found: re.Match[str]) -> str:
        shown, before = plain(_restored(found[0], holder)), piece[: found.start()]
        if ADDRESS.fullmatch(shown):
            return ""
        runs_on = re.search(r"(?<!\b[Ss]ee)(?<!\balso)(?<=\w) $", before) or (
            before.endswith(": ") and shown[:1].isdigit()
        )
        return shown if runs_on or (states_a_figure(shown) and not has_titles) else ""

    return plain(re.sub(HELD, words, piece)).strip("<> ")


def _restored(text: str, holder: Scanner) -> str:
    return re.sub(HELD, lambda one: str(holder.lookup(one[0])), text)


def _as_mark(source: str) -> str:
    return next((link("", address) for address in addresses_in(source) if address[:1] != "#"), "")
