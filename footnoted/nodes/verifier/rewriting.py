"""The one rewrite that a failed claim gets."""

import re
from dataclasses import replace

from footnoted.evidence.citing import Citer
from footnoted.evidence.draft import Piece
from footnoted.evidence.facts import show_fact
from footnoted.evidence.inline import CITATION, cited_sentences
from footnoted.evidence.mending import is_repair
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.tokens import estimate
from footnoted.nodes.base import Job
from footnoted.nodes.verifier.batches import in_batches

_LABEL = re.compile(r"\W*C(\d{1,4})\b[\]*:.) ]*")


def rewrite(job: Job, model: Model, citer: Citer, failed: list[Piece]) -> None:
    def show(number: int, piece: Piece, neighbours: bool) -> str:
        facts = [job.dossier.facts[id] for id in piece.basis]
        place = f" (a table cell: {piece.about})" if piece.about else " (a heading)" * piece.is_label
        shown = [
            show_fact(replace(f, statement=f.quote), job.dossier.sources[f.source], neighbours) for f in facts
        ]
        return "\n".join([f"[C{number}] {piece.text}", f"  Fault{place}: {piece.reason}", *shown])

    def prompt(batch: list[Piece]) -> Prompt:
        tokens = 40 + sum(estimate(piece.text) + 25 for piece in batch)
        return Prompt(model, "rewrite", tokens, "check", example=f"[{batch[0].basis[0]}]")

    def ask(batch: list[Piece], filled: Prompt) -> None:
        with job.or_else("failed claims were removed rather than rewritten", ends_research=False):
            reply = filled.write(whole=False)
            waiting = dict(enumerate(batch, 1))
            lines = re.sub(r" (?=\[C\d+\])", "\n", reply.text).splitlines()[: -1 if reply.cut_off else None]
            for line in list(filter(_LABEL.match, lines)) or lines:
                _take_rewrite(line, waiting, citer)

    model.fitting(lambda: in_batches([piece for piece in failed if not piece.stands], prompt, show, ask))


def _take_rewrite(line: str, waiting: dict[int, Piece], citer: Citer) -> None:
    """Match a line of the reply to its claim: by its label, or else by the facts that it cites."""
    labelled = _LABEL.match(line)
    if line.lstrip().startswith(("#", "|", "Fault")) or not (labelled or CITATION.search(line)):
        return
    line = line[labelled.end() :] if labelled else re.sub(r"^\s*(?:[-*]|\d+\.) ", "", line)
    for text, ids in cited_sentences(line, split=not labelled):
        sharing = (number for number, piece in waiting.items() if set(ids) & set(piece.basis))
        piece = waiting.pop(int(labelled[1]) if labelled else next(sharing, 0), None)
        if piece and is_repair(piece, text, ids):
            piece.text, piece.facts = text, ids
            citer.screen(piece, piece.basis)
