"""The page's forms in real Chromium: they send what the user meant, and send it once."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from browsers import needs_chromium
from browsing import drop, opened, paste, press
from loopback import Response
from standin import article
from terminal import ROOT

import footnoted
from footnoted.errors import NoEvidenceError

pytestmark = needs_chromium

NOTES = "The harbour at Leith handled 412 ships in 2021. The harbour opened in 1806."
LOCAL = {"model": "qwen3:8b"}


@pytest.fixture
def page(tab, world):
    return tab("desktop")


def latest(client):
    return client.until(client.get("/api/runs").json()[0]["id"])


def saved_options(run):
    return json.loads(Path("Results/.runs", run["id"], "run.json").read_bytes())["options"]


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.get_by_label("Show me the plan first").uncheck()
    press(page, "Research")


def visit(page, screen, heading):
    page.click(f"nav >> text={screen}")
    page.wait_for_selector(f"h1:text('{heading}')")


def listed_files(page):
    return page.locator(".files bdi").all_inner_texts()


def test_a_model_without_a_price_runs_under_a_cap_on_tokens(page, world):
    with opened(page, **LOCAL) as client:
        cap = page.get_by_label("Use at most, in tokens")
        assert cap.input_value() == "2000000" and page.get_by_label("Spend at most").count() == 0
        cap.fill("900000")
        ask(page, "tides")
        page.wait_for_selector("a.cite")
        assert saved_options(latest(client))["max_tokens"] == 900_000

        press(page, "Follow up")
        page.get_by_label("Your follow-up question").fill("And winds?")
        page.get_by_label("Use at most, in tokens").fill("")
        press(page, "Ask")
        page.wait_for_selector("text=Follows up:")
        assert saved_options(latest(client))["max_tokens"] == 2_000_000

        visit(page, "Verify", "Verify a document")
        page.get_by_label("The text to verify").fill("Leith handled 412 ships in 2021.")
        press(page, "Verify")
        page.wait_for_selector(".sentence")


def test_a_table_goes_on_under_the_kind_of_cap_that_fits_its_own_model(page, world, monkeypatch):
    monkeypatch.setenv("FOOTNOTED_MODEL", "qwen3:8b")
    with opened(page, "/table") as client:
        drop(page, {"ports.csv": "Port,Ships handled?\nLeith,\n", "notes.txt": NOTES})
        page.get_by_label("Use at most, in tokens").fill("1000")
        press(page, "Fill the table")
        page.wait_for_selector("text=Some cells are unfinished")
        id = latest(client)["id"]

    monkeypatch.delenv("FOOTNOTED_MODEL")
    with opened(page, f"/runs/{id}", max_tokens=500_000):
        press(page, "Go on")
        assert page.get_by_label("Use at most, in tokens").get_attribute("max") == "500000"
        press(page, "Go on")
        page.wait_for_selector(".cell:text('2021')")


def test_asking_differently_keeps_the_files_sources_and_limits(page, world):
    with opened(page, search="searxng") as client:
        drop(page, {"notes.txt": NOTES})
        page.get_by_label("Effort").select_option(label="Quick")
        page.get_by_label("Spend at most").fill("0.1")
        ask(page, "zebra quotas")
        press(page, "Ask it differently")
        assert page.get_by_label("Your question").input_value() == "zebra quotas"
        assert listed_files(page) == ["notes.txt"]
        ask(page, "ships at Leith")

        page.wait_for_selector("a.cite")
        run = latest(client)
        assert "412 ships" in run["report"]["report"] and world.queries == []
        assert (saved_options(run)["max_cost"], saved_options(run)["loops"]) == (0.1, 0)
        visit(page, "Ask", "What do you want")
        assert listed_files(page) == [] and page.get_by_label("Your question").input_value() == ""


def test_asking_a_commands_question_differently_reads_its_documents(page, world):
    Path("notes.txt").write_text(NOTES)
    with pytest.raises(NoEvidenceError):
        footnoted.research("zebra quotas", docs="notes.txt", out="Results", max_cost=5, max_time=90)
    with opened(page) as client:
        page.click(".recent a")
        press(page, "Ask it differently")
        page.wait_for_selector("text=Reads notes.txt, and searches no web")
        ask(page, "ships at Leith")

        page.wait_for_selector("a.cite")
        run = latest(client)
        assert "412 ships" in run["report"]["report"] and world.queries == []
        assert (saved_options(run)["max_cost"], saved_options(run)["max_time"]) == (2, 90)


@pytest.mark.parametrize(
    "path, box", [("/", "Your question"), ("/verify", "to verify"), ("/table", "Columns")]
)
def test_a_form_is_as_it_was_after_a_look_at_history_and_after_a_reload(page, path, box):
    def state():
        page.wait_for_selector(".files bdi")
        values = page.eval_on_selector_all("textarea, select, [type=number]", "all => all.map(e => e.value)")
        return values, page.inner_text("form")

    with opened(page, path):
        page.get_by_label(box).fill("A private question")
        page.get_by_label("Spend at most").fill("0.1")
        with page.expect_response("**/api/uploads*") as upload:
            drop(page, {"notes.txt": NOTES})
        upload.value.finished()
        before = state()

        visit(page, "History", "History")
        page.go_back()
        assert state() == before
        page.reload()
        assert state() == before


def test_a_file_that_is_refused_or_removed_does_not_turn_the_web_on(page, world):
    with opened(page) as client:
        drop(page, {"empty.txt": "", "notes.txt": NOTES})
        ask(page, "A private question")
        page.wait_for_selector("text=empty.txt was not uploaded")
        press(page, "Remove empty.txt")
        with page.expect_response(lambda response: response.request.method == "DELETE"):
            press(page, "Remove notes.txt")
        press(page, "Research")
        page.wait_for_selector("text=There are no files to read")
        assert client.get("/api/runs").json() == [] and list(Path("Results/.uploads").iterdir()) == []


PASTES = {
    "an address in the text": '<p>{claim} <a href="{url}">Port</a></p><p>More at {url}</p>',
    "a list": '<h2>Ports</h2><ol start="9"><li><p>Leith</p><ul><li>{claim} <a href="{url}">[1]</a></li></ul></ol>',
    "a table": (
        '<table><tr><th colspan="2">Traffic</th></tr><tr><td>Leith | Edinburgh</td>'
        '<td>{claim} <a href="{url}">Port</a></td></tr></table>'
    ),
    "notes": (
        '<p>{claim}<sup><a href="#note-1">[1]</a></sup></p><h2>References</h2>'
        '<ol><li id="note-1"><a href="{url}">Port of Leith</a></li></ol>'
    ),
}


@pytest.mark.parametrize("html", PASTES.values(), ids=PASTES)
def test_pasted_text_keeps_its_links_beside_what_was_typed(page, tab, world, html):
    world.pages = {"/a": article("Leith", NOTES)}
    with opened(page, "/verify") as client:
        box = page.get_by_label("The text to verify")
        box.fill(f"The harbour opened in 1807 ([source]({world.url('/a')})).")
        paste(
            box,
            html.format(claim="The harbour at Leith handled 413 ships.", url=world.url("/a")),
            tab("no scripts"),
        )
        press(page, "Verify")

        page.wait_for_selector(".sentence")
        wrong = [claim for claim in latest(client)["result"]["claims"] if claim["verdict"] == "contradicted"]
        assert len(wrong) == 2 and "1807" in wrong[0]["text"] and "413" in wrong[1]["text"]


def test_a_paste_is_rewritten_only_if_it_hides_a_link_and_is_kept_over_a_reload(page, tab):
    with opened(page, "/verify"):
        box = page.get_by_label("The text to verify")
        paste(box, '**A** [b](<a href="http://127.0.0.1/">http://127.0.0.1/</a>)', tab("no scripts"))
        paste(box, 'See 2*3 <a href="http://127.0.0.1/c">here</a>.', tab("no scripts"))
        page.reload()
        assert box.input_value() == r"**A** [b](http://127.0.0.1/) See 2\*3 [here](<http://127.0.0.1/c>)."


def ods(*names):
    office = "urn:oasis:names:tc:opendocument:xmlns"
    rows = "".join(
        f"<table:table-row><table:table-cell><text:p>{name}</text:p></table:table-cell></table:table-row>"
        for name in names
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f'<office:document-content xmlns:office="{office}:office:1.0" xmlns:table="{office}:table:1.0" '
            f'xmlns:text="{office}:text:1.0"><office:body><office:spreadsheet><table:table table:name="Ports">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


@pytest.mark.parametrize(
    "name, content, first_row",
    [
        ("Ports.ODS", ods("Port", "Leith"), "Leith"),
        ("colours.xls", (ROOT / "tests/readers/office/white.xls").read_bytes(), "White"),
    ],
    ids=["ods", "xls"],
)
def test_the_sheet_that_was_dropped_last_is_filled(page, name, content, first_row):
    with opened(page, "/table"):
        drop(page, {"wrong.csv": "Port\nOban\n", "notes.txt": NOTES})
        drop(page, {name: content})
        assert listed_files(page) == [name, "notes.txt"]
        page.get_by_label("Columns to add").fill("Ships handled?")
        press(page, "Fill the table")
        assert page.inner_text("tbody th") == first_row


def click_twice(page, name, seconds, is_double=False):
    """At one place, whatever has come to stand there."""
    place = page.get_by_role("button", name=name, exact=True)
    place.hover()
    for count in (1, 2 if is_double else 1):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(seconds * 1000)


def test_a_busy_server_gets_one_run_for_two_clicks(page, world):
    world.fault = lambda kind, request: Response({"error": {"message": "No"}}, 401)
    with opened(page) as client:
        page.get_by_label("Your question").fill("tides")
        waiting = []
        page.route("**/api/setup", waiting.append)
        click_twice(page, "Research", 0.3)
        page.keyboard.press("Control+Enter")
        waiting[0].continue_()
        page.unroute("**/api/setup")

        page.wait_for_selector(".cause")
        assert len(client.get("/api/runs").json()) == 1


@pytest.mark.parametrize("seconds, is_double", [(0.3, False), (1, True)])
def test_a_changed_plan_is_shown_although_it_is_there_before_the_second_click(
    page, world, seconds, is_double
):
    with opened(page, model="none") as client:
        page.get_by_label("Your question").fill("tides")
        press(page, "Research")
        page.get_by_label("Anything to change?").fill("only in Orkney")
        click_twice(page, "Change the plan", seconds, is_double)

        page.get_by_role("button", name="Start the research").wait_for()
        assert "orkney" in page.inner_text(".panel").lower()
        run = latest(client)
        assert (run["status"], run["plan"]["number"], world.queries) == ("waiting", 2, [])
        press(page, "Start the research")
        page.wait_for_selector("a.cite")
