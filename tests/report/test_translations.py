"""What code writes in a report is in the report's language."""

import ast
import re
from pathlib import Path

import pytest

import footnoted
from footnoted.readers.formats import FORMATS
from footnoted.report import body, markdown, notes, writing
from footnoted.report.outline import BUILT_IN, load_outline
from footnoted.report.phrases import LANGUAGES, TRANSLATIONS, Phrases

PACKAGE = Path(footnoted.__file__).parent
# By the name of a call, which of its arguments are phrases.
PHRASE_ARGUMENTS = {
    "say": slice(0, 1),
    "setbacks.ask": slice(2, 4),
    "setbacks.tolerated": slice(0, 2),
    "_in_batches": slice(3, 4),
}
QUESTION = "Wie funktionieren Wärmepumpen?"


def table(code):
    return dict(line.split(" | ") for line in (TRANSLATIONS / f"{code}.txt").read_text("utf-8").splitlines())


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) | literals(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and node.value else set()


def phrases_in_source():
    found = {*notes.ROLES.values(), *body.MARKS.values(), body.MISSING_ITEM, *markdown.CLOSING_SECTIONS}
    found |= {writing.CUT_OFF, *markdown.SETBACK_WORDINGS.values()} - {"{consequence}"}
    found |= {section.title for path in BUILT_IN.glob("*.yaml") for section in load_outline(path.stem)}
    found |= {format.kind for format in FORMATS} - {"archive", "Office file", "RTF file"}  # Never read.
    for path in PACKAGE.rglob("*.py"):
        source = path.read_text("utf-8")
        if path.parent.name not in ("report", "nodes", "gathering", "checking"):
            continue
        for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
            name = ast.unparse(call.func)
            if name == "say.count":
                found |= {f"{{n}} {call.args[1].value}", f"{{n}} {call.args[1].value}s"}
            for ending, places in PHRASE_ARGUMENTS.items():
                if f".{name}".endswith(f".{ending}"):
                    found = found.union(*map(literals, call.args[places]))
    return found - {""}


def test_every_phrase_has_each_translation_with_the_same_fields():
    phrases = phrases_in_source()
    assert {"Working:", "{n} tasks", "keywords chose some quotes", "Pitfalls"} <= phrases

    for code in LANGUAGES.keys() - {"en"}:
        assert phrases - table(code).keys() == set(), code
        assert table(code).keys() == table("de").keys(), code
        for english, translated in table(code).items():
            assert sorted(re.findall(r"{.*?}", english)) == sorted(re.findall(r"{.*?}", translated)), code


def english_notes(report):
    wordings = (
        piece
        for english, german in table("de").items()
        for piece in re.split("{.*?}", english)
        if piece not in german
    )
    text = re.sub(r"\]\([^)]*\)", "]", report.markdown_report)
    return [
        piece
        for piece in wordings
        if len(piece) > 3 and re.search(rf"(?<!\w){re.escape(piece.strip())}(?!\w)", text)
    ]


@pytest.mark.parametrize("model, language", [("none", ""), ("scripted", "de"), ("scripted", "")])
def test_a_german_question_gets_no_english_note(world, model, language):
    Path("docs").mkdir()
    Path("docs/Technik.txt").write_text("Wärmepumpen funktionieren wie ein umgekehrter Kühlschrank.", "utf-8")
    world.script.update(
        plan={"queries": ["Wärmepumpen"], "language": language},
        write=lambda prompt: "Wärmepumpen funktionieren wie ein umgekehrter Kühlschrank [F1].",
        decision="kein JSON",
    )

    report = footnoted.research(QUESTION, docs="docs", model=model)

    assert "## Hinweise zu den Quellen" in report.markdown_report
    assert bool(report.notices) == (model != "none")
    assert english_notes(report) == []


def test_gaps_that_code_finds_are_translated():
    Path("docs").mkdir()
    Path("docs/a.txt").write_text("Heat pumps warm most houses in Norway.")

    report = footnoted.research(
        "Do heat pumps warm houses in Upper Volta?", docs="docs", model="none", language="de"
    )

    assert report.gaps == ["Kein Zitat erwähnt Upper Volta."]


def test_a_message_keeps_its_fields_and_an_unknown_one_stays():
    assert Phrases("de").message("the cost limit of $0.5") == "das Kostenlimit von $0.5"
    assert Phrases("ru").message("the time limit of 30 s") == "лимит времени 30 с"
    assert Phrases("de").message("Who {owns} it?") == "Who {owns} it?"


@pytest.mark.parametrize(
    "question, code",
    [
        ("Как работают тепловые насосы?", "ru"),
        ("¿Cómo funcionan bombas térmicas?", "es"),
        ("Як працюють теплові насоси?", ""),
    ],
)
def test_a_short_question_tells_its_language(question, code):
    Path("docs").mkdir()
    Path("docs/a.txt").write_text(question.strip("¿?") + ".", "utf-8")

    assert footnoted.research(question, docs="docs", model="none").language == code
