"""The `check` call: the model's verdict on each claim."""

from footnoted.evidence.draft import Piece
from footnoted.evidence.facts import show_quote
from footnoted.model.asking import Model
from footnoted.model.prompt import Prompt
from footnoted.model.replies import CheckReply
from footnoted.nodes.base import Job
from footnoted.nodes.verifier.batches import in_batches

TOKENS_A_VERDICT = 30


def judge(job: Job, model: Model, claims: list[Piece]) -> None:
    """It sees only what the code accepted, so it can reject but never reprieve."""

    def show(number: int, piece: Piece, neighbours: bool) -> str:
        facts = [job.dossier.facts[id] for id in piece.basis]
        quotes = [show_quote(fact, job.dossier.sources[fact.source], neighbours) for fact in facts]
        hints = [f"  Look closely: {'; '.join(piece.hints)}"] if piece.hints and not piece.is_label else []
        return "\n".join([f"[C{number}] {piece.full_text}", *quotes, *hints])

    def prompt(batch: list[Piece]) -> Prompt:
        return Prompt(model, "check", 60 + TOKENS_A_VERDICT * len(batch), "check", count=len(batch))

    def ask(batch: list[Piece], filled: Prompt) -> None:
        with job.or_else("some claims are not checked", ends_research=False):
            verdicts = filled.ask(CheckReply, verdicts=len(batch)).verdicts
            for number, piece in enumerate(batch, 1):
                own = [verdict for verdict in verdicts if verdict.claim == number]
                if not all(verdict.supported for verdict in own):
                    piece.fail("its quotes do not support it")
                elif own:
                    piece.status = "inference" if piece.inferred else "checked"

    for _ in range(2):  # A claim that got no verdict is asked about once more.
        model.fitting(lambda: in_batches([p for p in claims if p.status == "unchecked"], prompt, show, ask))
