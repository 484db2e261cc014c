"""What a delivered report says about its topic."""

import re

CLOSING_SECTIONS = r"(?m)^## (?:Where sources disagree|Not established|Source Notes|References)$"
LEGEND = r"(?m)^\*[†‡] .*\*$"
NOTICES = r"\A(?:> (?!.*\]\(#q).*\n\n)+"


def body_of(report):
    text = re.split(CLOSING_SECTIONS, report.markdown_report)[0]
    return re.sub(NOTICES, "", re.sub(LEGEND, "", text)).strip()
