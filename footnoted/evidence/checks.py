"""What code alone can say against a claim: its links, dates, figures, quoted phrases and names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from footnoted.evidence.sums import matches, redo_sum
from footnoted.language.dates import Date, is_stated, split_dates
from footnoted.language.figures import Figure, figures_in, plain, readings_in, under_headers
from footnoted.language.languages import language_of
from footnoted.language.names import Name, find_names, fold, is_title, mention

_URL = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"\]]+", re.I)
_FORMULA = re.compile(
    r"`[^`]+`|\$\$[^$]+\$\$|\\[(\[].{1,200}?\\[)\]]"
    r"|(?<!\w)\$(?=\S)[^$]{1,200}(?<![\s(-])(?<!US)\$(?!\d)"  # but not "$5 or $6"
)
_INDEX = re.compile(r"(?<=[\w\]])\[\d+\]|^\W*\d\d?[.)] |(?<!\S)\(?\d\)")
_QUOTED = re.compile(
    r'(?<!\d)"([^"]+)"|[“„]([^“”„]+)[”“]|«([^«»]+)»|「([^「」]+)」'
    r"|(?<!\w)['‘](?!\d)(.{2,200}?)['’](?!\w)"
)
_ATTRIBUTION = r"according to (the )?{0}|\b(by|from) (the )?{0}(?! \w{{5}})|{0} (sa[iy]|report|found|estimat)"
_ORDINARY_ENDING = re.compile(r"(?:s|ing|ed|ly|al|ty|ion|ment|ce|ive|ure|th)$")
_FALLING = re.compile(
    r"\b(?:f[ae]ll|drop|declin|decreas|shr[aiu]nk|contract|los[ste]|down|lower|less|reduc|cut|negative|below"
    r"|deficit|minus)|\(\W?[\d.,]+%?\)",
    re.I,
)

_Doubts = Iterator[tuple[bool, str]]  # whether it fails the claim, and what to say


@dataclass(frozen=True)
class Findings:
    problems: list[str]  # each fails the claim
    hints: list[str]  # weaker doubts, for the model that judges support


def check_claim(claim: str, evidence: str, sources: Sequence[str] = (), topic: str = "") -> Findings:
    """Check one sentence against the quotes it cites. Only names may come from the rest of `sources`."""
    known = f"{evidence}\n{topic}"
    text = _INDEX.sub(" ", plain(_URL.sub(" ", claim)))
    formulas = " ; ".join(formula for formula in _FORMULA.findall(text) if _has_symbols(formula))
    text = _FORMULA.sub(lambda formula: " … " if _has_symbols(formula[0]) else _unwrap(formula[0]), text)
    text = re.sub(r"(?<![^\W_])_+|_+(?![^\W_])", "", text).replace("\\$", "$")
    language = language_of(text) or language_of(topic)
    foreign = [line for line in evidence.splitlines() if language_of(line) not in ("", language or "English")]
    translated = len("".join(foreign)) > 0.1 * len(evidence)  # more than a publisher's name
    doubts = [
        *_check_links(claim, known),
        *_check_figures(text, known, translated),
        *((False, doubt) for _, doubt in _check_figures(formulas.replace("$", " "), known, translated)),
        *((fails and not translated, doubt) for fails, doubt in _check_quotes(text, known)),
        *(
            (fails and not translated and language != "German", doubt)  # German capitalises every noun
            for fails, doubt in _check_names(text, known, sources)
        ),
    ]
    doubts = list(dict.fromkeys(doubts))
    return Findings(
        [doubt for fails, doubt in doubts if fails], [doubt for fails, doubt in doubts if not fails]
    )


def _has_symbols(formula: str) -> bool:
    """Whether code or LaTeX is more than a dressed-up number."""
    return bool(re.search(r"[A-Za-z\\]", _unwrap(formula)))


def _unwrap(formula: str) -> str:
    return re.sub(r"\\[()\[\],;]|\\(?=%)|[`${}]", "", formula.replace(r"\times", "×"))


def _check_links(claim: str, known: str) -> _Doubts:
    def address(url: str) -> str:
        return re.sub(r"^(?:https?://)?(?:www\.)?", "", url.rstrip(".,;:!?)/*_`'”。").lower())

    for url in _URL.findall(claim):
        if not re.search(rf"(?<![\w-]){re.escape(address(url))}(?![\w-]|\.\w)", known.lower()):
            yield True, f"the link {url.rstrip('.,;)')} is not in the cited quotes"


def _check_quotes(text: str, known: str) -> _Doubts:
    def letters(text: str) -> str:
        return re.sub(r"[\W_]+", "", fold(plain(text)).casefold().replace("&", "and"))

    for found in _QUOTED.finditer(text):
        phrase = found[found.lastindex or 0]
        pieces = re.split(r"…|\.\.\.|\[[^\[\]]*\]", phrase)
        if not all(letters(piece).removesuffix("s") in letters(known) for piece in pieces):
            is_work = is_title(phrase) and any(find_names(phrase))  # the rule for names covers titles
            yield not is_work, f'the phrase "{phrase}" is not in the cited quotes'


def _check_names(text: str, known: str, sources: Sequence[str]) -> _Doubts:
    known = plain(known)
    heading = _heading_of(text)
    for name in find_names(text):
        in_quotes = mention(name, known)
        if in_quotes == 2:
            continue
        may_be_word = name.text in heading or (name.doubtful and len(name.words) == 1)
        if in_quotes and _swaps_a_word(name, text, known, sources):
            yield True, f"the name {name.text} is not in the cited sources"
        elif in_quotes or any(mention(name, source) for source in sources):
            if not may_be_word:
                yield False, f"the name {name.text} is not in the cited quotes in full"
        elif may_be_word and len(name.words) == 1 and _ORDINARY_ENDING.search(name.text):
            continue  # "Researchers found" may fairly stand for "NASA found"
        elif _displaces(name.text, text, known, _names(known)) or not (
            may_be_word or _may_be_term(name, text, known)
        ):
            yield True, f"the name {name.text} is not in the cited sources"
        else:
            yield False, f"{name.text}, if it is a name, is not in the cited sources"


def _heading_of(text: str) -> str:
    """The part whose capitals say nothing: a heading, a bullet's lead-in, or a cell's column name."""
    label, _, rest = text.partition(": ")
    row, _, column = label.rpartition(", ")
    if rest and row and len(column.split()) <= 5:
        return column
    if is_title(text):
        return text
    return label if rest and is_title(label) and "(" not in label else ""


def _swaps_a_word(name: Name, text: str, known: str, sources: Sequence[str]) -> bool:
    """Whether part of the name is new, and stands where the quotes have another: Jane for John Smith."""
    new = tuple(word for word in name.words if not mention(Name(word, (word,), False), known))
    part = Name(" ".join(new), new, False)
    displaces = bool(new) and _displaces(part.text, text, known, _names(known))
    return displaces and not any(mention(part, source) for source in sources)


def _may_be_term(name: Name, text: str, known: str) -> bool:
    """Whether capitals may only mark a term (GDP, ZnO, Fixed-step) to which nothing is attributed."""
    if re.search(_ATTRIBUTION.format(re.escape(name.text)), text, re.I):
        return False
    if model := re.match(r"[A-Z]{2,}-(?=\d)", name.text):  # GPT-5 where the quotes have GPT-4
        return model[0] not in known
    return not any(re.search("[a-z]{3}", word) for word in name.words) or f"{name.text}-" in text


def _names(known: str) -> Iterator[str]:
    """The sure names of the evidence. A short line is a title or a publisher."""
    for line in known.splitlines():
        for name in find_names(line):
            if not name.doubtful or len(name.words) > 1 or re.fullmatch(r"\S+(?: \(.*\))?", line):
                yield from (name.text, *name.words)


def _displaces(item: str, text: str, known: str, rivals: Iterable[str]) -> bool:
    """Whether the quotes have one of `rivals` where the claim has `item`, next to the same words."""
    before, _, after = text.partition(item)
    sides = [(before[-15:], "")] * (len(before) >= 15) + [("", after[:10])] * (len(after) >= 10)
    known = plain(known)
    sides = [
        (left, right) for left, right in sides if left + right in known and left + item + right not in known
    ]
    return bool(sides) and any(left + rival + right in known for rival in rivals for left, right in sides)


@lru_cache(maxsize=512)
def _read(known: str) -> tuple[list[Date], list[Figure]]:
    dates, rest = split_dates(plain(known))
    years = sorted({year for date in dates for year, _, _ in date.readings if year})
    return dates, readings_in(rest) + [Figure(str(year), (Decimal(year),), kind="year") for year in years]


def _check_figures(text: str, known: str, translated: bool) -> _Doubts:
    dates, rest = split_dates(text)
    figures = figures_in(rest)
    if not dates and not figures:
        return
    stated_dates, stated = _read(known)
    years = {int(figure.value) for figure in stated if figure.kind == "year"}
    for date in dates:
        if date.sure and not is_stated(date, stated_dates, years):
            yield True, f"the date {date.text} is not in the cited quotes"
    for figure in figures:
        readings = under_headers([figure], text)
        same = [other for other in stated if any(matches(reading, other) for reading in readings)]
        if any(other.negative == figure.negative for other in same):
            continue
        if same:  # "fell 3%" is -3%, but the words for falling are known in English only
            if not _FALLING.search(known if figure.negative else text):
                yield (
                    language_of(known if figure.negative else text) in ("English", ""),
                    f"the figure {figure.text} has another sign in the cited quotes",
                )
        elif working := redo_sum(figure, figures, stated, text):
            yield False, f"the figure {figure.text} is computed: {working}"
        elif figure.kind not in ("word", "label"):
            yield True, f"the figure {figure.text} is not in the cited quotes"
        elif figure.kind == "label" or figure.value > 1:
            # "Two studies" may be the writer's own count, unless the quotes count the same thing otherwise.
            rivals = [
                other for other in stated if other.kind != "year" and other.value > 1 and not other.unit
            ]
            is_count = figure.kind == "word" and figure.text.isascii() and not (translated or figure.unit)
            recounted = len(figure.noun) > 3 and any(other.noun == figure.noun for other in rivals)
            fails = is_count and (figure.value > 12 or recounted)
            fails = fails or _displaces(figure.text, text, known, [other.text for other in rivals])
            yield fails, f"the figure {figure.text} is not in the cited quotes"
