"""A verification's view: the document, each sentence marked, with its evidence beside it."""

from collections import defaultdict
from itertools import groupby

from markupsafe import Markup

from footnoted.jobs.verification.records import PROBLEMS, Verification, title_of
from footnoted.report.links import FileLinks
from footnoted.report.page.templating import fill, standalone


def render(result: Verification) -> bytes:
    return standalone(f"Verified: {result.document}", view(result, result.links), has_script=False)


def view(result: Verification, links: FileLinks) -> Markup:
    numbered = list(enumerate(result.claims, 1))
    by_passage = defaultdict(list)
    for number, claim in numbered:
        by_passage[claim.passage].append((number, claim))
    # A table's cells stay together, and any other passage stands alone.
    blocks = groupby(enumerate(result.passages), lambda pair: pair[1].cell[0] or -pair[0] - 1)
    return fill(
        "verification.html",
        result=result,
        problems=[pair for outcome in PROBLEMS for pair in numbered if pair[1].verdict == outcome],
        blocks=[[(passage, by_passage[at]) for at, passage in block] for _, block in blocks],
        links=links,
        title_of=title_of,
    )
