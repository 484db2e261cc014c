"""Keeping the text sound after claims were taken out of it."""

import re

from footnoted.evidence.dossier import Dossier
from footnoted.evidence.draft import Block, Piece, pieces_of
from footnoted.evidence.inline import escape
from footnoted.language.figures import values_in
from footnoted.language.words import coverage, terms, words

_CONNECTIVE = re.compile(
    r"(?:However|Moreover|Furthermore|Additionally|Also|But|Yet|And|Still|Meanwhile|Similarly|Likewise"
    r"|Instead|In addition|In contrast|By contrast|For example|For instance|Therefore|Thus|So|As a result"
    r"|Consequently),? "
)
_FIRST_PERSON = re.compile(r"\b(?:[Ww]e|[Oo]ur|me|[Mm]y)\b|^I\b")
_PRONOUN = re.compile(r"(?:It|Its|They|Their|He|His|She|Her|This|These|That|Those|Such)\b")


def is_repair(piece: Piece, text: str, ids: list[str]) -> bool:
    """Whether a rewrite can take the claim's place. The same words get no second roll of the dice."""
    is_new = words(text) != words(piece.text) or not set(ids) <= set(piece.facts)
    keeps_subject = piece.about or max(coverage(text, piece.text), coverage(piece.text, text)) >= 0.25
    runs_on = len(words(text)) > 2 * len(words(piece.text)) + 20
    return bool(
        is_new and keeps_subject and not runs_on and (_PRONOUN.match(piece.text) or not _PRONOUN.match(text))
    )


def mend(blocks: list[Block], dossier: Dossier) -> None:
    _clear_summary(blocks)
    said = set()
    for block in blocks:
        if block.kind != "text":
            continue
        for previous, piece in zip(block.pieces, block.pieces[1:], strict=False):
            if piece.stands and not previous.stands:
                _stand_alone(piece, dossier)
        for piece in block.pieces:
            if piece.stands and not piece.is_label:
                _mark_as_speech(piece, dossier)
                if piece.repaired and tuple(terms(piece.text)) in said:
                    piece.fail("once repaired, it only repeated another claim")
                said.add(tuple(terms(piece.text)))


def _clear_summary(blocks: list[Block]) -> None:
    """Take out what the first section repeats of, or infers from, claims that were removed."""
    starts = [at for at, block in enumerate(blocks) if block.level == 2 and at > 0]
    summary = pieces_of(blocks[: starts[0] if starts else None])
    removed = [piece for piece in pieces_of(blocks) if not piece.stands and not piece.is_label]
    standing = [piece for piece in pieces_of(blocks) if piece.stands and not piece.inferred]
    for piece in summary:
        if not piece.stands or piece.is_label:
            continue
        closest_standing = max((coverage(piece.text, other.text) for other in standing), default=0.0)
        for gone in removed:
            restates = set(terms(gone.text)) <= set(terms(piece.text)) and values_in(gone.text) <= values_in(
                piece.text
            )
            leans = piece.inferred and coverage(piece.text, gone.text) > max(0.3, closest_standing)
            if leans or (restates and len(terms(gone.text)) > 2 and not piece.repaired):
                piece.fail("it rested on a claim that was removed")


def _mark_as_speech(piece: Piece, dossier: Dossier) -> None:
    """A source's "we", copied into the report, must not pass for the writer's."""
    if _FIRST_PERSON.search(piece.text) and not re.search('["“”]', piece.text):
        said = " ".join(words(piece.text))
        if any(said in " ".join(words(dossier.facts[id].quote)) for id in piece.facts):
            piece.text = f"“{piece.text}”"


def _stand_alone(piece: Piece, dossier: Dossier) -> None:
    """Cut a sentence's ties to the one before it, which is gone."""
    connective = _CONNECTIVE.match(piece.text)
    if connective:
        rest = piece.text[connective.end() :]
        piece.text = rest[:1].upper() + rest[1:]
    is_tied = _PRONOUN.match(piece.text)
    if piece.inferred and (connective or is_tied):
        piece.fail("it followed from a claim that was removed")
    elif is_tied and piece.facts:
        # The pronoun would now point at the wrong thing, so the source speaks for itself.
        fact = dossier.facts[piece.facts[0]]
        piece.text = escape(f"{dossier.sources[fact.source].title}: “{fact.quote}”")
        piece.facts, piece.repaired, piece.reason = [fact.id], True, "it leaned on a claim that was removed"
