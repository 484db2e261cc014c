"""A judge's answers, recorded claim by claim.

The journal knows a call by its whole prompt. One source that comes back shifts every later claim into another
prompt, under other numbers, so a resumed run would find none of its calls.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import ceil
from typing import TypeVar

from footnoted.checking.evidence import Evidence
from footnoted.checking.judge import Case, Repair
from footnoted.checking.vetting import FAILED_THE_TEST
from footnoted.evidence.claims import Claim, Ruling
from footnoted.evidence.records import Fact
from footnoted.model.sizes import sizes_for
from footnoted.runs.run import Run
from footnoted.system.threads import parallel

T = TypeVar("T")

ANSWERS = "answers"


@dataclass
class _Answers:
    """Each under a digest of what was asked."""

    rulings: dict[str, Ruling] = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)


class RememberingJudge:
    """Asks the run's judge only about a claim whose words or evidence are new."""

    def __init__(self, run: Run) -> None:
        self._run, self._known = run, _Answers()
        self._claims_a_call = sizes_for(run.writer.profile.context if run.writer else None).claims_a_call
        for answers in run.calls.recorded(f"{ANSWERS}-*", _Answers):
            self._known.rulings |= answers.rulings
            self._known.wordings |= answers.wordings

    def rule(self, cases: Sequence[Case], evidence: Evidence) -> dict[int, Ruling]:
        keys = {
            case.claim.id: self._key(case.claim, case.facts, evidence, case.doubts, case.calculations)
            for case in cases
        }

        def ask(batch: Sequence[Case]) -> None:
            found = self._run.judge.rule(batch, evidence)
            ruled = (case for case in batch if case.claim.id in found)
            self._keep(_Answers({keys[c.claim.id]: _without_ids(found[c.claim.id], c) for c in ruled}))

        known = self._known.rulings
        self._in_batches(ask, [case for case in cases if keys[case.claim.id] not in known])
        return {id: known[key] for id, key in keys.items() if key in known}

    def revise(self, paragraphs: Sequence[Sequence[Repair]], evidence: Evidence) -> dict[int, str]:
        """Each claim is revised by itself."""
        repairs = [repair for paragraph in paragraphs for repair in paragraph]
        keys = {one.claim.id: self._key(one.claim, one.facts, evidence, one.fault) for one in repairs}

        def ask(batch: Sequence[Repair]) -> None:
            found = self._run.judge.revise([[repair] for repair in batch], evidence)
            # To give no wording is an answer too, unless a limit kept the model from being asked.
            answered = [one.claim.id for one in batch] if not self._run.setbacks.limit else list(found)
            self._keep(_Answers(wordings={keys[id]: found.get(id, "") for id in answered}))

        known = self._known.wordings
        self._in_batches(ask, [one for one in repairs if keys[one.claim.id] not in known])
        return {id: known[key] for id, key in keys.items() if key in known}

    def _in_batches(self, ask: Callable[[Sequence[T]], None], items: Sequence[T]) -> None:
        """One call's worth each, so that whatever ends the run, the finished calls are recorded."""
        count = ceil(len(items) / self._claims_a_call)
        ends = [ceil(len(items) * at / count) for at in range(1, count + 1)]
        batches = iter([items[start:end] for start, end in pairwise([0, *ends])])

        def work_off(_: int) -> None:
            for batch in batches:
                ask(batch)

        parallel(work_off, range(min(count, self._run.settings.max_requests)))

    def _keep(self, answers: _Answers) -> None:
        self._known.rulings |= answers.rulings
        self._known.wordings |= answers.wordings
        is_models = self._run.writer and FAILED_THE_TEST not in self._run.setbacks.all()
        if is_models and (answers.rulings or answers.wordings):
            self._run.calls.note(ANSWERS, answers)

    def _key(self, claim: Claim, facts: Sequence[Fact], evidence: Evidence, *remarks: object) -> str:
        quotes = [(evidence.sources[fact.source].url, fact.lead_in, fact.quote) for fact in facts]
        asked = (self._run.model_name, claim.id, claim.full_text, quotes, remarks)
        return hashlib.sha256(ascii(asked).encode()).hexdigest()[:24]


def _without_ids(ruling: Ruling, case: Case) -> Ruling:
    """The judge may name quotes by their ids, which no reader sees and a resumed run changes."""

    def in_words(found: re.Match[str]) -> str:
        ids = re.findall(r"F\d+", found[0])
        if not set(ids) <= {fact.id for fact in case.facts} or ids[0] in case.claim.text:
            return found[0]
        return "the quotes" if len(ids) > 1 else "the quote"

    return replace(ruling, why=re.sub(r"\bF\d+(?:(?:,| and|, and) F\d+)*\b", in_words, ruling.why))
