"""The code's half of verification: give each claim the facts that support it, or fail it."""

import re
from collections.abc import Sequence

from footnoted.evidence.checks import Findings, check_claim
from footnoted.evidence.dossier import Dossier
from footnoted.evidence.draft import Block, Piece, pieces_of
from footnoted.evidence.facts import evidence_of
from footnoted.language.languages import language_of
from footnoted.language.names import find_names, is_title, mention
from footnoted.language.ranking import Index
from footnoted.language.words import coverage, terms

# Shares of a claim's terms that its evidence holds.
DOUBTFUL, ENOUGH = 0.4, 0.6
MOST_FACTS = 3

_REASONING = re.compile(
    r"\b(?:suggests?|impl(?:y|ies)|indicates?|means|therefore|thus|hence|so|may|might|could|should|would|likely"
    r"|appears?|seems?|overall|together|in short|on balance|yes|no"
    r"|alone|because|rather than|if|unless|whether|depends?|matters?|points? to)\b",
    re.I,
)
# "This rests on [F3]." is left hanging without its citation.
_HANGING = re.compile(r"\b(?:rests?|relies|based|found|comes?|provided|mentioned) (?:on|in|from|by)\.?$")
_ABSENCE = re.compile(
    r"\b(?:sources?|quotes?|facts|evidence|documents?)\b[^.]{0,30}\b(?:not|silent)\b|\bno (?:source|evidence)"
    r"|\bnone of the (?:sources|quotes|facts)|\bnot (?:be )?established",
    re.I,
)


class Citer:
    def __init__(self, dossier: Dossier) -> None:
        self._dossier = dossier
        self._evidence = {id: evidence_of(f, dossier.sources[f.source]) for id, f in dossier.facts.items()}
        self._ids = list(self._evidence)
        # The statement helps to find a fact, above all across languages. It is no evidence.
        self._index = Index(
            f"{f.statement} {f.quote} {self._evidence[id]}" for id, f in dossier.facts.items()
        )

    def screen_all(self, blocks: list[Block]) -> None:
        everywhere = list(dict.fromkeys([*_cited(pieces_of(blocks)), *self._ids]))
        for at, block in enumerate(blocks):
            # A label rests on what follows it; a sentence on its paragraph, or else on any fact.
            for piece in block.pieces:
                around = pieces_of(blocks[at : at + 6]) if piece.is_label else block.pieces
                self.screen(piece, _cited(around) or everywhere)

    def screen(self, piece: Piece, nearby: Sequence[str]) -> None:
        """Leave the piece unchecked, with the facts to judge it by, or else failed."""
        typed = piece.facts
        piece.facts = cited = [id for id in typed if id in self._evidence]
        nearby = [id for id in nearby if id in self._evidence]
        piece.status, piece.inferred = "unchecked", False

        if typed and _HANGING.search(piece.text):
            piece.basis = cited
            return piece.fail("it speaks of its citation rather than making a claim")
        if not typed and (piece.is_label or _ABSENCE.search(piece.text)):
            piece.basis, piece.inferred = self._closest(piece, nearby or self._ids), not piece.is_label
            return self._settle(piece, self._check(piece, self._ids))

        findings = self._check(piece, cited) if cited else None
        if findings is None or findings.problems or self._coverage(piece, cited) < DOUBTFUL:
            if better := self._find_support(piece, cited):
                piece.facts, piece.repaired, piece.reason = better, True, "its citation was missing or wrong"
                findings = self._check(piece, better)
            elif findings is None:
                piece.facts, piece.inferred = self._closest(piece, nearby), True
                findings = self._check(piece, piece.facts)
                if not (findings.problems or (piece.facts and not typed and self._may_be_reasoning(piece))):
                    findings = Findings(["no fact supports it"], [])
        if borrowed := self._borrowed_names(piece, piece.facts):
            doubts = [f"{name} is named in the question, but not in the cited sources" for name in borrowed]
            findings = Findings(findings.problems + doubts * piece.inferred, findings.hints + doubts)
        piece.basis = piece.facts
        return self._settle(piece, findings)

    def facts_to_mend(self, piece: Piece) -> list[str]:
        likely = [id for id in self._candidates(piece)[:2] if self._coverage(piece, [id]) >= DOUBTFUL]
        return list(dict.fromkeys([*([] if piece.inferred else piece.basis), *likely]))

    def _settle(self, piece: Piece, findings: Findings) -> None:
        piece.hints = findings.hints
        if findings.problems:
            piece.fail("; ".join(findings.problems))

    def _check(self, piece: Piece, ids: Sequence[str]) -> Findings:
        dossier = self._dossier
        sources = dict.fromkeys(dossier.facts[id].source for id in ids)
        given = [*dossier.earlier_topics, dossier.topic]
        if re.search(r"(?i)\b(?:as of|today)\b|截至|時点", piece.text):
            given.append(dossier.date)
        evidence = "\n".join(self._evidence[id] for id in ids)
        return check_claim(
            piece.full_text, evidence, [dossier.sources[n].text for n in sources], "\n".join(given)
        )

    def _borrowed_names(self, piece: Piece, ids: Sequence[str]) -> list[str]:
        """Names that only the topic has: the sign of a fact about one thing being told of another."""
        dossier = self._dossier
        if language_of(piece.text) != "English" or is_title(dossier.topic):
            return []
        texts = [
            text
            for id in ids
            for text in (self._evidence[id], dossier.sources[dossier.facts[id].source].text)
        ]
        asked = [name for name in find_names(piece.text) if not name.doubtful and name.text in dossier.topic]
        return [name.text for name in asked if not any(mention(name, text) for text in texts)]

    def _coverage(self, piece: Piece, ids: Sequence[str]) -> float:
        return coverage(piece.full_text, " ".join(self._evidence[id] for id in ids))

    def _candidates(self, piece: Piece) -> list[str]:
        return [self._ids[at] for at in self._index.best(piece.full_text)[:8]]

    def _closest(self, piece: Piece, ids: Sequence[str]) -> list[str]:
        scores = {self._ids[at]: score for at, score in self._index.scores(piece.full_text).items()}
        return sorted(ids, key=lambda id: -scores.get(id, 0))[:MOST_FACTS]

    def _find_support(self, piece: Piece, cited: list[str]) -> list[str]:
        """One fact that covers the claim, or else a few that each add more to it than a stray figure."""
        candidates = self._candidates(piece)
        choices = [[id] for id in candidates]
        for combined in (cited, candidates[:1]):
            missing = set(terms(piece.full_text)).difference(*(terms(self._evidence[id]) for id in combined))
            for id in candidates:
                added = missing.intersection(terms(self._dossier.facts[id].quote))
                if sum(not term[0].isdigit() for term in added) >= 2 and len(combined) < MOST_FACTS:
                    combined, missing = [*combined, id], missing - added
                    choices.append(combined)
        good = [ids for ids in choices if self._coverage(piece, ids) >= ENOUGH and ids != cited]
        # Another fact must earn its place.
        good.sort(key=lambda ids: 0.15 * len(ids) - self._coverage(piece, ids))
        sound = (
            ids for ids in good if not (self._check(piece, ids).problems or self._borrowed_names(piece, ids))
        )
        return next(sound, [])

    def _may_be_reasoning(self, piece: Piece) -> bool:
        """Whether an uncited sentence deserves a verdict. The cues are English, so other languages all do."""
        has_cue = language_of(piece.text) not in ("English", "") or _REASONING.search(piece.text)
        return bool(has_cue) or self._coverage(piece, piece.facts) >= ENOUGH


def _cited(pieces: list[Piece]) -> list[str]:
    return list(dict.fromkeys(id for piece in pieces for id in piece.facts))
