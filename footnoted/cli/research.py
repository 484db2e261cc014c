"""The main job: research one topic. Its first line of progress shows before the heavy modules load."""

import sys
from functools import partial

from footnoted.cli.arguments import Call
from footnoted.cli.output import show_heading, with_command_defaults
from footnoted.errors import UsageError
from footnoted.language.text import decode
from footnoted.settings import Settings

DEFAULT_TOPIC = "The current state of quantum computing in 2025"
MOST_INPUT_BYTES = 1_000_000


def run(call: Call, settings: Settings) -> int:
    topic = _topic(call.words, settings)
    settings = with_command_defaults(settings)
    if topic.strip():
        show_heading("Researching", topic, settings)

    from footnoted import api
    from footnoted.cli.progress import deliver

    return deliver(partial(api.research, topic), settings, has_shown_topic=True)


def _topic(words: list[str], settings: Settings) -> str:
    if words == ["-"]:
        return decode(sys.stdin.buffer.read(MOST_INPUT_BYTES))
    if words:
        return " ".join(words)
    default = "" if settings.docs else DEFAULT_TOPIC  # Nobody's documents are about that.
    is_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if topic := (_ask(default) if is_terminal else default):
        return topic
    raise UsageError('There is no topic. Give one, as in footnoted "your question" --docs notes.')


def _ask(default: str) -> str:
    from footnoted.cli.keyboard import Keyboard

    print("Type a topic and press Enter twice. Ctrl-C leaves.", file=sys.stderr)
    if default:
        print(f"With nothing typed: {default}", file=sys.stderr)
    try:
        return Keyboard(sys.stderr).text() or default
    except EOFError:
        raise KeyboardInterrupt from None
