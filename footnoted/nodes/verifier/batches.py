"""Asking about many claims: in parallel, in batches that fit the window."""

from collections.abc import Callable

from footnoted.evidence.draft import Piece
from footnoted.model.prompt import Prompt
from footnoted.model.tokens import estimate
from footnoted.threads import parallel

CLAIMS_A_CALL = 25


def in_batches(
    pieces: list[Piece],
    prompt: Callable[[list[Piece]], Prompt],
    show: Callable[[int, Piece, bool], str],
    ask: Callable[[list[Piece], Prompt], None],
) -> None:
    """`show(number, piece, neighbours)` gives a claim's entry, with or without its quotes' neighbours."""

    def fill(batch: list[Piece]) -> tuple[Prompt, int]:
        filled = prompt(batch)
        has_room = estimate(show(1, batch[0], True)) <= filled.room
        entries = (show(number, piece, has_room) for number, piece in enumerate(batch, 1))
        return filled, filled.add("claims", entries)

    batches = []
    while pieces:
        # The first filling only finds how many fit, since a prompt states its own count.
        size = max(1, fill(pieces[:CLAIMS_A_CALL])[1])
        batch, pieces = pieces[:size], pieces[size:]
        batches.append((batch, fill(batch)[0]))
    parallel(lambda pair: ask(*pair), batches)
