"""What `runs` and `delete` print."""

import json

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
