"""`footnoted audit`: check a saved report against its sources again."""

import json
from dataclasses import asdict

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading
from footnoted.language.text import counted, one_line, shorten
from footnoted.settings import Settings

QUOTES = {
    "present": "quote still there",
    "gone": "quote gone",
    "unreachable": "cannot be reached",
    "none": "",
}
EDITS = {"unchanged": "", "not covered": "edited, no longer covered"}


def run(call: Call, settings: Settings) -> int:
    show_heading("Auditing", call.words[0], settings)

    from footnoted.jobs.audit import audit

    results = audit(call.words[0], settings=settings)
    failed = sum(not result.ok for result in results)
    if settings.json:
        print(json.dumps({"ok": not failed, "claims": [asdict(result) for result in results]}))
        return int(failed > 0)
    for result in results:
        state = "; ".join(filter(None, (QUOTES[result.quote], EDITS[result.edit])))
        print(f"{'ok' if result.ok else 'FAILED':7}{state}: {shorten(one_line(result.claim), 160)}")
        for line in [] if result.ok else [result.reason, *result.sources]:
            print(f"{'':7}{one_line(line)}")
    print(f"{counted(len(results), 'claim')} audited, {failed} failed.")
    return int(failed > 0)
