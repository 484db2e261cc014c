"""One line of a model's Markdown: its sentences, their citations, and nothing that links or loads."""

import re

from footnoted.language.sentences import split_sentences

_ID = r"\^?F(?:act)? ?\d{1,6}"
CITATION = re.compile(
    rf"\s?\\?[\[【]+({_ID}(?:(?:\s?[,;，、–-]\s?| and | )(?:{_ID}|\d{{1,6}}))*)\\?[\]】]+", re.I
)
_CODE = r"(?<!`)(?P<ticks>`{1,3})(?!`).{1,500}?(?<!`)(?P=ticks)(?!`)"
_MATH = r"\$\$.{1,800}?\$\$|\\\(.{1,800}?\\\)|(?<!\w)\$(?=[^\s\d])[^$]{1,300}(?<=\S)\$(?!\d)"
_SPAN = re.compile(rf"(?P<math>{_MATH})|\\[\\`]|(?P<code>{_CODE})")
_TARGET = r"\((?:[^()]|\([^()]{0,300}\)){0,2000}\)"
_URL = r"(?:(?:https?|ftp|file)://|\bwww\.)[^\s<>\[\]\u3000-\u303f\uff00-\uffef]*[^\s<>\[\].,;:!?)\u3000-\u303f\uff00-\uffef]"
_TAG = r"</?(?:a|img|script|style|iframe|svg|br|b|i|em|strong|span|div|p|sup|sub|data)\b[^<>]{0,500}>"
_TYPED_NUMBER = re.compile(
    r"(?:(?<![A-Za-z_\])\\])|(?<=\.\]))\s?\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})?\](?=\s*(?:[.,;。\[]|$|[A-Z]))"
)
# Words that would be left hanging once their citation has moved to the end of the sentence.
_OPENING_CREDIT = re.compile(
    r"\b(?:According to|As \w+ (?:in|by)) ((?:\[F\d+\](?:, | and )?)*\[F\d+\]),? (\w)"
)
_CLOSING_CREDIT = re.compile(r",? (?:according to|as \w+ (?:in|by)|as per)(?: facts?)?(?= \[F\d)")
_UNBROKEN = re.compile(
    r"“[^“”]{1,2000}(?=.”)|\"[^\" ][^\"]{0,600}(?=[^\" ]\")|\*\*[^*]{1,300}\*\*|\([^()]{1,300}\)"
)

# Code and LaTeX are held as single private-use characters while the prose around them is worked on.
_HELD = 0xF0000
_HELD_CHARACTER = re.compile("[\U000f0000-\U000ffffd]")


def cited_sentences(line: str, split: bool = True) -> list[tuple[str, list[str]]]:
    """Each sentence without its citation marks, and the ids of the facts that it cites."""
    held: list[str] = []

    def hold(text: str) -> str:
        held.append(text)
        return chr(_HELD + len(held) - 1)

    def hold_span(span: re.Match[str]) -> str:
        if span["math"] and CITATION.search(span[0]):
            return span[0]  # Two currency signs, not a formula.
        return hold(defuse(span[0]) if span["math"] else span[0])

    text = _SPAN.sub(hold_span, _HELD_CHARACTER.sub("", " ".join(line.split()))[:20_000])
    text = _OPENING_CREDIT.sub(lambda credit: credit[2].upper() + credit[1], _CLOSING_CREDIT.sub("", text))
    text, marks = _take_citations(_without_links(text))
    text = _UNBROKEN.sub(lambda span: re.sub(r"[.!?。！？]", lambda end: hold(end[0]), span[0]), text)

    found, seen = [], 0
    for sentence in _whole_sentences(text) if split else [text]:
        seen += _ink(sentence)
        ids = [id for at, id in marks if at <= seen]
        marks = marks[len(ids) :]
        restored = _HELD_CHARACTER.sub(lambda mark: held[ord(mark[0]) - _HELD], _as_text(sentence))
        found.append((restored, list(dict.fromkeys(ids))))
    return [(sentence, ids) for sentence, ids in found if sentence]


def defuse(formula: str) -> str:
    """LaTeX that no Markdown viewer can take for a tag or a link. The added spaces do not show."""
    return re.sub(
        r"<(?=[A-Za-z/!?])|\](?=[(:])|:(?=//)|\bwww(?=\.)|`", lambda m: m[0].strip("`") + " ", formula
    )


def escape(text: str) -> str:
    """Plain text as Markdown that shows exactly that text."""
    marks = r"[\\`*\[\]<~]|(?<!\w)_|_(?!\w)|&(?=#?\w+;)" + r"|\$(?!\d)" * (text.count("$") > 1)
    return re.sub(marks, lambda mark: "\\" + mark[0], text)


def _without_links(text: str) -> str:
    text = re.sub(rf"!\[[^\]]{{0,500}}\]{_TARGET}|{_TAG}", " ", text, flags=re.I)
    text = re.sub(rf"\[((?:[^\[\]]|\[[^\[\]]*\]){{0,500}})\]{_TARGET}", _label, text)
    aside = r"(?i:see|sources?|via|from|at)?:? ?"
    return re.sub(rf" ?[(\[<]{aside}<?{_URL}>?[)\]>]|:? ?{_URL}", "", text, flags=re.I)


def _label(link: re.Match[str]) -> str:
    if CITATION.fullmatch(f"[{link[1]}]") or link[1].isdigit():
        return f"[{link[1]}]"
    return "" if link[1].lower() in ("source", "link", "here") else link[1]


def _take_citations(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without citations, and each id with the count of visible characters before it."""
    rest = ""
    marks: list[tuple[int, str]] = []
    # A typed [1] would pass for one of our citations. An index, as in a[1], would not.
    for at, part in enumerate(CITATION.split(_TYPED_NUMBER.sub("", text))):
        if at % 2 == 0:
            rest += "" if marks and re.fullmatch(r"\s*(?:[,;]|and)\s*", part) else _TYPED_NUMBER.sub("", part)
            continue
        for first, last in re.findall(r"(\d+)(?:\s?[–-]\s?[Ff]?(\d+))?", part):
            numbers = range(int(first), max(int(first), min(int(last or 0), int(first) + 9)) + 1)
            marks += [(_ink(rest), f"F{number}") for number in numbers]
    return rest, marks


def _whole_sentences(text: str) -> list[str]:
    sentences: list[str] = []
    for piece in split_sentences(text):
        is_aside = piece.startswith("(") and piece.endswith(")")
        if sentences and (is_aside or not ends_sentence(sentences[-1]) or not re.search(r"\w", piece)):
            sentences[-1] += " " + piece
        else:
            sentences.append(piece)
    return sentences


def ends_sentence(text: str) -> bool:
    return bool(re.search(r"[.!?。！？؟।…][\"”’»」)*_]*$", text[-8:]))


def _as_text(sentence: str) -> str:
    sentence = re.sub(
        r" ?\(\s*(?i:see|facts?|sources?(?: \d+)?)?[\s:,;]*\)(?<!\w\(\))", "", " ".join(sentence.split())
    )
    sentence = re.sub(r" (?=[.,](?: |$))", "", sentence).replace("`", "\\`")
    sentence = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", sentence)
    return re.sub(r"\](?=[(:])|:(?=//)", r"\g<0> ", sentence).strip(" ,;")


def _ink(text: str) -> int:
    return len("".join(text.split()))
