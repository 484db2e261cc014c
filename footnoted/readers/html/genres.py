"""What kind of page this is. In a discussion the replies are the substance; under an article they are not."""

import re
from typing import Literal

from footnoted.readers.html.tree import Element, linked_data

Genre = Literal["article", "discussion", "unknown"]

_ARTICLE_TYPE = re.compile(r"NewsArticle|BlogPosting|schema\.org/Article|\"Article\"")
_DISCUSSION_TYPE = re.compile(r"QAPage|DiscussionForumPosting|schema\.org/Question")
_SOFTWARE = re.compile(
    r"(?i)discourse|phpbb|vbulletin|xenforo|flarum|nodebb|mybb|bbpress|vanilla|invision|discuz"
)
_ADDRESS = re.compile(
    r"(?i)://(?:forums?|community|discuss\w*|answers|ask)\."
    r"|/(?:forums?|threads?|questions|discussions?|comments|issues|pull|t/[^/]+)/[^/]*\d"
    r"|/(?:forums?|threads?)/|/(?:viewtopic|showthread|show_bug|item\?id)\b"
)


def genre_of(root: Element, url: str) -> Genre:
    """As the page or its address declares it."""
    types = [*linked_data(root), *root.xpath("descendant-or-self::*/@itemtype")]
    generator = root.xpath("string(descendant::meta[@name='generator']/@content)")
    is_on_forum = url.startswith("http") and _ADDRESS.search(url)
    if is_on_forum or _SOFTWARE.search(generator) or any(map(_DISCUSSION_TYPE.search, types)):
        return "discussion"
    is_article = root.xpath(
        "descendant::meta[starts-with(@property, 'article:') or @property='og:type' and @content='article']"
    )
    return "article" if is_article or any(map(_ARTICLE_TYPE.search, types)) else "unknown"
