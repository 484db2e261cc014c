"""Saved runs and conversations of earlier formats, brought up to the present one as they are read."""

from typing import Any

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
    return saved


def _setback(notice: str) -> Data:
    limit, _, consequence = notice.removeprefix("Cut short by ").partition(": ")
    if notice.startswith("Cut short by "):
        return {"kind": "limit", "cause": limit, "consequence": consequence.removesuffix(".")}
    return {"kind": "note", "cause": "", "consequence": notice}
