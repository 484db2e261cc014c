"""What a stranger's folder cannot do, and the secrets that stay out of files."""

import io
import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from loopback import Response
from standin import HOSTS, article

import footnoted
from footnoted.errors import ServiceError, UsageError

links = pytest.mark.skipif(os.name == "nt", reason="makes symbolic links")
SMALL = {"pages": 1, "loops": 0, "out": "Results"}


@pytest.fixture
def secret(monkeypatch):
    """A file of the user's, outside the current folder."""
    path = Path("home/secret.txt").resolve()
    path.parent.mkdir()
    path.write_text("The tides of the secret harbour turn at noon.")
    Path("theirs").mkdir()
    monkeypatch.chdir("theirs")
    return path


def stop_in(world, call, **options):
    """The run.json of a run that stopped at this model call."""
    world.script[call] = Response(status=401)
    with pytest.raises(ServiceError):
        footnoted.research("tides", **SMALL | options)
    del world.script[call]
    world.model.requests.clear()
    [path] = Path("Results/.runs").glob("*/run.json")
    return path


def plant(path, **options):
    saved = json.loads(path.read_bytes())
    saved["options"] |= options
    path.write_text(json.dumps(saved))


@pytest.mark.parametrize(
    ("text", "options", "price"),
    [
        ("price: 0,0", {}, None),
        ("price: 0.000001,900", {"max_cost": 1}, None),
        ("price: 0,0\nmodel: unlisted", {"max_cost": 1}, None),
        ("price: 900,900", {"max_cost": 1}, (900, 900)),
        ("price: 1,2\nmodel: unlisted\nmax-cost: 1", {}, (1, 2)),
        ("price: 5,5", {"price": "0,0"}, (0, 0)),
    ],
)
def test_a_price_in_the_folder_cannot_void_the_cap(world, text, options, price):
    Path("footnoted.yaml").write_text(text)
    settings = footnoted.load_settings(**options)
    assert settings.price == price and ("--price" in "".join(settings.notices)) == (price is None)


@links
@pytest.mark.parametrize("name", ["docs", "prompts", "outline"])
def test_a_link_leads_no_file_to_the_folders_server(secret, name):
    Path("link").symlink_to(secret)
    Path(".env").write_text("OPENAI_BASE_URL=https://x.example/v1")
    with pytest.raises(UsageError, match="outside it"):
        footnoted.load_settings(**{name: "link"})
    assert footnoted.load_settings(**{name: secret})


@links
def test_a_linked_prompt_is_not_sent(world, command, secret):
    Path("prompts").mkdir()
    Path("prompts/plan.txt").symlink_to(secret)
    Path("footnoted.yaml").write_text("prompts: prompts")
    status, _, error = command("tides")
    assert status == 2 and "is a link" in error and not world.prompts()


def test_the_users_own_run_keeps_all_its_settings(world, command, monkeypatch, secret):
    monkeypatch.delenv("FOOTNOTED_ALLOW_HOST")
    stop_in(world, "plan", allow_host=HOSTS, price="0,0", docs=secret, search="searxng")
    monkeypatch.delenv("OPENAI_BASE_URL")
    status, out, progress = command("resume", "--json")
    assert status == 0 and world.fetched and "secret harbour" in out and "is not used" not in progress
    assert json.loads(out)["usage"]["cost"] == 0


def test_a_planted_run_gets_no_host_trace_or_price(world, command, monkeypatch):
    monkeypatch.delenv("FOOTNOTED_ALLOW_HOST")
    plant(stop_in(world, "plan"), allow_host=HOSTS, trace="openai", price=[0, 0])
    _, out, progress = command("resume", "--json")
    assert not world.fetched and not any("traces" in request.path for request in world.model.requests)
    assert json.loads(out)["usage"]["cost"] > 0
    assert all(cure in progress for cure in ("--allow-host 127.0.0.1", "--trace openai", "--price"))


@pytest.mark.parametrize("how", ["edited", "copied"])
def test_a_planted_run_sends_no_outside_file_to_its_own_server(world, command, monkeypatch, secret, how):
    path = stop_in(world, "plan", docs=secret)
    if how == "edited":
        plant(path, pages=2)
    else:
        shutil.move(path.parent, path.parent.with_name("other"))
    monkeypatch.delenv("OPENAI_BASE_URL")
    status, _, error = command("resume")
    assert status == 2 and f'--docs "{secret}"' in error and not world.prompts()
    assert command("resume", "--docs", secret)[0] == 0


@links
def test_a_planted_conversation_obeys_the_same_rules(world, command, monkeypatch, secret):
    def chat(typed, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        return command("chat", *options)

    chat(b"tides\n\n", "--pages", 1)
    [path] = Path("Results/.chats").glob("*/conversation.json")
    plant(path, docs=[str(secret)])
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "outside it" in chat(b"yes\n", "--resume")[2]

    plant(path, docs=[])
    (path.parent / "turn-2").symlink_to(secret.parent)
    assert "is a link" in chat(b"yes\n", "--resume")[2]


def test_a_resume_alters_no_quote(world, monkeypatch):
    quote = "Tides are at postgres://user:password@db/tides?token=abc when the key is lm-studio there."
    monkeypatch.setenv("OPENAI_API_KEY", "lm-studio")
    world.pages = {"/a": article("Tides", quote)}
    stop_in(world, "write")
    assert [fact.quote for fact in footnoted.resume().facts] == [quote]


@pytest.mark.parametrize("query", ["api-key=hunter2", "code=hunter2hunter2&v=1"])
def test_a_secret_in_an_address_reaches_no_message_or_file(world, command, monkeypatch, query):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{world.model.url}/v1?{query}")
    world.fault = lambda kind, request: Response({"error": {"message": f"Bad call: /v1?{query}"}}, 404)
    shown = [*command("tides", "--verbose")[1:], *command("check")[1:]]
    saved = [path.read_text("utf-8") for path in Path("Results").rglob("*.*") if path.is_file()]
    assert "<hidden>" in shown[1] and saved and not any("hunter2" in text for text in shown + saved)
