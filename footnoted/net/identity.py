"""How we name ourselves to servers."""

import re
from urllib.parse import quote

from footnoted import __version__
from footnoted.errors import UsageError
from footnoted.net.addresses import host_of

ROBOT_NAME = "footnoted"
CONTACT_CURE = "pass --contact with your email address"

# Their policies ask every program for an email address or a URL.
_SITES_THAT_ASK = re.compile(
    r"(^|\.)(sec\.gov|(wik(ipedia|imedia|idata|isource|ibooks|iquote|inews|ivoyage|tionary)|mediawiki)\.org)$"
)
_REQUEST_TO_DECLARE = re.compile(rb"user[- ]agent|undeclared automated tool", re.IGNORECASE)


def request_headers(contact: str | None) -> dict[str, str]:
    """The headers of every request. No contact is given unless the user gave one."""
    about = f"{ROBOT_NAME}/{__version__}; research assistant"
    if contact:
        if not re.search(r"\w@\w|\w\.\w", contact):
            raise UsageError("--contact must hold an email address or a URL, such as you@example.org.")
        # Line breaks, brackets and letters outside ASCII would break the header.
        about += "; " + quote(" ".join(contact.split()), safe=" @:/?#&=+,%'<>", errors="replace")
    return {"User-Agent": f"Mozilla/5.0 (compatible; {about})", "Accept-Encoding": "gzip, deflate"}


def asks_for_contact(url: str, refusal: bytes) -> bool:
    """Whether a refusal is likely to be for the lack of a contact, by its site or by what it says."""
    return bool(_SITES_THAT_ASK.search(host_of(url)) or _REQUEST_TO_DECLARE.search(refusal))
