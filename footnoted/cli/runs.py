"""`footnoted runs`: list or search the runs in --out, the latest first."""

import json
import sys
import time
from pathlib import Path

from footnoted.cli.arguments import Call
from footnoted.language.text import one_line, shorten
from footnoted.listeners.transcript import dollars
from footnoted.runs.catalog import Catalog
from footnoted.settings import DEFAULT_OUT, Settings


def run(call: Call, settings: Settings) -> int:
    out, query = Path(settings.out or DEFAULT_OUT), " ".join(call.words)
    entries = Catalog(out.resolve()).search(query)
    if settings.json:
        print(json.dumps([entry.to_json() for entry in entries]))
        return 0
    if not entries:
        print(
            f"No run in {out} has those words." if query else f"There are no runs in {out}.", file=sys.stderr
        )
    width = max((len(entry.id) for entry in entries), default=0)
    for entry in entries:
        record = entry.record
        began = time.strftime("%Y-%m-%d %H:%M", time.localtime(record.began))
        facts = (
            f"{entry.id:{width}}  {began}  {record.job:8}  {entry.status:7}  {dollars(record.bill.cost):>8}"
        )
        print(f"{facts}  {shorten(one_line(record.title), 100)}")
        if entry.status == "failed":
            print(f"    {shorten(one_line(entry.error), 300)}")
    return 0
