"""A verification that a limit, a failure or a full disk gets in the way of."""

import json
import re
import threading
import time
from pathlib import Path

from loopback import Response
from standin import article, lines, name_of, prompt_of

import footnoted
from footnoted.jobs.verification.whole_source import WholeSource


def write_memo(world, sources, claims_each):
    world.pages = {
        f"/{at}": article(f"Weir {at}", *(f"Weir {at} has a gate numbered {n}." for n in range(claims_each)))
        for at in range(sources)
    }
    claims = (
        f"Weir {at} has a gate numbered {n} ([a]({world.url(f'/{at}')}))."
        for at in range(sources)
        for n in range(claims_each)
    )
    Path("memo.md").write_text("\n\n".join(claims))


def judged(world):
    return [text for prompt in world.prompts("check") for _, text in lines(prompt, "C")]


def test_resuming_pays_only_for_the_claims_of_a_source_that_has_come_back(world, command):
    write_memo(world, sources=10, claims_each=10)
    with Path("memo.md").open("a") as memo:
        memo.write(f"\n\nWeir 5 has 777 gates ([a]({world.url('/5')})).")
    refused = []

    def fault(kind, request):
        if kind == "page" and request.path == "/0":
            return Response(status=503)
        if kind == "model" and name_of(request) == "check" and "[C1] Weir 7" in prompt_of(request):
            refused.extend(text for _, text in lines(prompt_of(request), "C"))
            time.sleep(0.3)  # The other calls land first.
            return Response({}, 401)

    world.fault = fault
    assert command("verify", "memo.md")[0] == 1 and len(refused) == 30
    world.fault = lambda kind, request: None
    world.model.requests.clear()

    counts = json.loads(command("resume", "--json")[1])["counts"]

    assert (counts["supported"], counts["unreadable"], counts["unsure"]) == (100, 0, 0)
    assert sorted(judged(world)) == sorted(
        [*refused, *(f"Weir 0 has a gate numbered {n}." for n in range(10))]
    )
    assert not world.prompts("rewrite")


def test_a_time_limit_that_ends_the_fetching_blames_no_source_and_can_be_resumed(world, command):
    write_memo(world, sources=2, claims_each=1)
    released = threading.Event()
    world.fault = lambda kind, request: None if request.path != "/1" or released.wait(20) else None

    result = json.loads(command("verify", "memo.md", "--max-time", "3", "--json")[1])
    released.set()

    assert result["claims"][1]["verdict"] == "unsure" and "time limit" in result["claims"][1]["reason"]
    assert result["notices"] == ["Cut short by the time limit of 3 s: some claims are not checked."]
    assert json.loads(command("resume", "--max-time", "60", "--json")[1])["counts"]["supported"] == 2
    assert len(judged(world)) == 2


def test_the_search_of_the_sources_keeps_to_the_time_limit(world, monkeypatch):
    write_memo(world, sources=1, claims_each=100)
    closest = WholeSource.closest
    monkeypatch.setattr(WholeSource, "closest", lambda *arguments: time.sleep(0.1) or closest(*arguments))

    result = footnoted.verify("memo.md", model="none", max_time=2)

    assert result.usage.seconds < 4 and "Cut short" in result.notices[0]
    assert result.ok and re.search("time limit", result.claims[-1].reason)
