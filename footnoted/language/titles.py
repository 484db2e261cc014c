"""What a title or a heading says that its text is about."""

import re

from footnoted.language.names import find_names
from footnoted.language.words import Terms, likeness, term_set

_FILE_ENDING = r"\.[A-Za-z]{2,8}$"


def subject_of(title: str, opening: str) -> str:
    """What a source is about: its bare title or, if that is a meaningless file name, its opening name."""
    plain = re.split(rf" [-–—|] |\(|, |{_FILE_ENDING}", title.replace("_", " "))[0]
    if re.search(_FILE_ENDING, title) and term_set(plain).isdisjoint(term_set(opening[:1000])):
        return next((name.text for name in find_names(opening[:60])), "")
    return plain


def is_heading_for(heading: Terms, topic: Terms) -> bool:
    return likeness(heading, topic) >= 0.6
