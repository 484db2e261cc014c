"""A job spends nothing that it cannot keep, and every way in shows what it could not save."""

import asyncio
import errno
import json
from pathlib import Path

import pytest
from loopback import Response
from mcp_client import connected
from web.served import served

import footnoted
from footnoted.errors import SaveError

TABLE = ("table", "t.csv", "--column", "Cases counted?", "--pages", 1, "--max-requests", 1)
BATCH = ("batch", "t.txt", "--loops", 0, "--pages", 1, "--max-requests", 1)


class Disk:
    room = None  # The largest file that it still takes.


@pytest.fixture
def disk(world, monkeypatch):
    """Our files are all written under another name first, and then renamed."""
    disk, replace = Disk(), Path.replace

    def replace_if_it_fits(path, target):
        if disk.room is not None and path.stat().st_size > disk.room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(path, target)

    def fills_during(call, number=1):
        def reply(prompt):
            if len(world.prompts(call)) == number:
                disk.room = 0
            return getattr(world, call)(prompt)

        world.script[call] = reply

    monkeypatch.setattr(Path, "replace", replace_if_it_fits)
    disk.fills_during = fills_during
    Path("t.csv").write_text("Subject\ntides\nwind\nsalt\nheat\n")
    Path("t.txt").write_text("tides\nwind\nsalt\nheat\n")
    return disk


@pytest.mark.parametrize("job", [TABLE, BATCH])
@pytest.mark.parametrize("room", [0, 20_000])
def test_nothing_is_spent_on_a_disk_that_is_full_or_nearly(world, command, disk, job, room):
    disk.room = room
    status, _, error = command(*job)
    assert status == 1 and "No space left" in error and "Make room" in error
    assert world.prompts() == world.queries == []


def test_a_table_stops_prints_its_cells_and_later_keeps_the_rows_that_were_saved(world, command, disk):
    disk.fills_during("cells", 2)
    status, out, error = command(*TABLE)
    assert status == 1 and "No space left" in error and "Make room" in error
    assert out.count(",checked,") == len(world.prompts("cells")) == 2
    assert [path.name for path in Path("Results").iterdir()] == [".runs"]
    disk.room = None
    assert command(*TABLE)[1].count(",checked,") == len(world.prompts("facts")) == 4
    assert sum("Subject: tides" in prompt for prompt in world.prompts("cells")) == 1


def test_the_error_holds_the_table(world, disk):
    disk.fills_during("check")
    with pytest.raises(SaveError) as raised:
        footnoted.table(["tides"], "Cases counted?", out="out")
    assert raised.value.result.counts["checked"] == 1 and raised.value.result.files == []


def test_a_batch_stops_its_research_at_once_and_pays_again_only_for_the_lost_call(world, command, disk):
    disk.fills_during("plan", 2)
    status, _, error = command(*BATCH)
    assert status == 1 and "No space left" in error and "Make room" in error
    assert world.prompts()[-1] == world.prompts("plan")[1]
    disk.room = None
    assert command(*BATCH)[0] == 0
    assert len(world.prompts()) == len(set(world.prompts())) + 1


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_report_that_was_being_written_is_finished_and_printed(world, command, disk, flags):
    disk.fills_during("write")
    status, out, error = command(*BATCH, *flags)
    report = json.loads(out)["topics"][0]["report"]["report"] if flags else out
    assert status == 1 and "## References" in report and "No space left" in error
    assert len(world.prompts("plan")) == 1


def cited_claim(world):
    return f"The survey counted 3.5 cases ([a]({world.url('/tides/1')})). Work began long ago ([a]({world.url('/tides/1')}))."


@pytest.mark.parametrize(("job", "shown"), [(TABLE, ",checked,"), (("verify", "a.md"), "2 sentences")])
def test_a_resumed_job_prints_what_it_could_not_save(world, command, disk, job, shown):
    Path("a.md").write_text(cited_claim(world))
    world.script["check"] = Response(status=401)
    assert command(*job)[0] == 1
    disk.fills_during("check", len(world.prompts("check")) + 1)
    status, out, error = command("resume")
    assert status == 1 and shown in out and "No space left" in error


@pytest.mark.parametrize("job", ["runs", "verify", "table"])
def test_the_page_shows_what_it_could_not_save_and_saves_it_later(world, disk, job):
    fields = {
        "runs": {"topic": "tides"},
        "verify": {"text": cited_claim(world)},
        "table": {"rows": ["tides"], "columns": ["Cases counted?"]},
    }
    disk.fills_during("check")
    with served(loops=0) as client:
        run = client.until(client.begin(f"/api/{job}", **fields[job]))
        assert run["status"] == "done" and "No space left" in run["error"]
        assert "counted" in client.get(f"/api/runs/{run['id']}/export/html").text
        disk.room = None
        client.post(f"/api/runs/{run['id']}/resume")
        run = client.until(run["id"])
    assert (run["status"], run["error"]) == ("done", "") and list(Path("Results").glob("*.json"))


@pytest.mark.parametrize("tool", ["research", "verify"])
def test_mcp_gives_what_it_could_not_save_with_its_notices(world, disk, tool):
    text = f"{cited_claim(world)}\n\n```\nprint('code')\n```\n\n## References\n\n1. Tides. {world.url('/tides/1')}"

    async def call():
        async with connected(loops=0, pages=1) as client:
            return await client.call_tool(tool, {"topic": "tides"} if tool == "research" else {"text": text})

    disk.fills_during("check")
    result = asyncio.run(call()).structured_content
    assert result["claims"] and "No space left" in result["notices"][-1]
    assert tool == "research" or result["left_out_summary"]
