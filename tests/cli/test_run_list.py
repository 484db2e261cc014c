"""What `runs` and `delete` print."""

import json
import os
import subprocess
import sys
from pathlib import Path

import footnoted


def test_titles_line_up_whether_or_not_a_cost_is_known(world, command):
    footnoted.research("tides", loops=0, pages=1, out="Results")
    footnoted.research("winds", loops=0, pages=1, out="Results", model="qwen3:8b")

    local, priced = command("runs")[1].splitlines()

    assert "cost unknown" in local and "$" in priced
    assert local.index("winds") == priced.index("tides")


def test_delete_prints_json_when_asked_to(world, command):
    footnoted.research("tides", loops=0, pages=1, out="Results")
    listed = json.loads(command("runs", "--json")[1])

    status, printed, _ = command("delete", listed[0]["id"], "--json")

    assert (status, json.loads(printed)) == (0, listed)
    assert json.loads(command("runs", "--json")[1]) == []


def test_a_run_with_an_accent_is_listed_once_and_deleted_under_an_ascii_locale(world):
    def printed(*arguments):
        locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
        words = [sys.executable, "-m", "footnoted", *arguments, "--json"]
        return json.loads(subprocess.check_output(words, env=os.environ | locale))

    footnoted.research("Zoë's café", loops=0, pages=1, out="Results")

    (run,) = printed("runs")
    assert printed("delete", run["id"]) == [run]
    assert [path for path in Path("Results").rglob("*") if path.is_file()] == []
