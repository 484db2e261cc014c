"""A batch or a table spends nothing that it cannot keep, and prints what it could not save."""

import errno
import json
from pathlib import Path

import pytest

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
