"""Words that ask about, or speak of, all the rows of a table at once."""

import re

_WORDS = {
    "highest": (
        r"\b(?:highest|largest|biggest|greatest|longest|tallest|heaviest|maximum|max|top|peak|(?<!at )most"
        r"|höchste\w*|größte\w*|meiste\w*|l[ea] plus|mayor|máxim[oa]|más alt[oa]|maior"
        r"|наибольш\w+|максимальн\w+)\b|最高|最大|最多"
    ),
    "lowest": (
        r"\b(?:lowest|smallest|fewest|shortest|lightest|cheapest|minimum|min|(?<!at )least|niedrigste\w*"
        r"|kleinste\w*|wenigste\w*|geringste\w*|l[ea] (?:moins|plus (?:bas|basse|faible|petite?))|menor"
        r"|mínim[oa]|más baj[oa]|наименьш\w+|минимальн\w+)\b|最低|最小|最少"
    ),
    "sum": (
        r"\b(?:total|sum|average|mean|altogether|summe|gesamt\w*|durchschnitt\w*|moyenne|promedio|média)\b"
        r"|平均|合计|合計|总计"
    ),
    "size": r"\b(?:how many|number of (?:rows|records|entries))\b",
}
_PATTERNS = {kind: re.compile(words, re.I) for kind, words in _WORDS.items()}
# These do not say which end is meant: the oldest has the highest age, but the lowest year.
_EITHER_END = re.compile(
    r"\b(?:best|worst|oldest|newest|youngest|earliest|latest|fastest|slowest|range)\b", re.I
)


def directions_in(text: str) -> set[str]:
    """Which of "highest", "lowest", "sum" and "size" the text touches on."""
    found = {kind for kind, pattern in _PATTERNS.items() if pattern.search(text)}
    return found | {"highest", "lowest"} if _EITHER_END.search(text) else found
