"""The mark that keeps a spreadsheet from taking a CSV cell for a formula."""

import re

# Where semicolons separate cells, a spreadsheet starts a new one at each, and at each line, quoted or not.
_START, _SIGN = r"(?:^|(?<=[;\t\n]))", r'(?=[ "]*[-=+@－＝＋＠])'


def guarded(cell: str) -> str:
    return re.sub(_START + _SIGN, "'", cell)


def unguarded(cell: str) -> str:
    return re.sub(f"{_START}'{_SIGN}", "", cell) if "'" in cell else cell
