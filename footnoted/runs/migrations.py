"""Saved runs and conversations of earlier formats, brought up to the present one as they are read."""

from typing import Any

from footnoted.checking.long_tables import holds_a_sum
from footnoted.language.sentences import split_sentences
from footnoted.report.saving import upgrade_report

Data = dict[str, Any]


def upgrade_conversation(saved: Data) -> Data:
    if saved["format"] == 1:
        # Options are saved only where they differ from their defaults, and these defaults have changed.
        saved["options"] = {"outline": "report", "task_steps": 1} | saved["options"]
    return saved


def upgrade_run(saved: Data) -> Data:
    if saved["format"] == 1:
        state = upgrade_conversation(saved)["state"]
        dossier = state["dossier"]
        dossier["texts"] = {
            source["url"]: [{"text": sentence} for sentence in split_sentences(source["text"])]
            for source in dossier["sources"].values()
            if saved["next_step"]  # A finished run checks nothing more.
        }
        dossier["setbacks"] = [_setback(notice) for notice in dossier["notices"]]
        if state["full_report"]:
            upgrade_report(state["full_report"])
    if saved["format"] == 2 and saved["next_step"]:
        _drop_sums(saved["state"])
    return saved


def upgrade_texts(texts: dict[str, list[Data]]) -> dict[str, list[Data]]:
    """A run's texts have no format number. Those of format 2 may hold the sums of long tables."""
    return {url: [one for one in text if one.get("finding") != "sum"] for url, text in texts.items()}


def _drop_sums(state: Data) -> None:
    """They may have counted a table's subtotals as rows, so nothing more is written from them."""
    dossier = state["dossier"]
    kept = dossier["facts"] = {
        id: fact for id, fact in dossier["facts"].items() if not holds_a_sum(fact["quote"])
    }
    dossier["conflicts"] = [pair for pair in dossier["conflicts"] if all(id in kept for id in pair)]
    for notes in state["notes"]:
        notes["facts"] = [fact for fact in notes["facts"] if not holds_a_sum(fact["quote"])]


def _setback(notice: str) -> Data:
    limit, _, consequence = notice.removeprefix("Cut short by ").partition(": ")
    if notice.startswith("Cut short by "):
        return {"kind": "limit", "cause": limit, "consequence": consequence.removesuffix(".")}
    return {"kind": "note", "cause": "", "consequence": notice}
