"""`footnoted chat`: the research graph with a person in the loop."""

from contextlib import closing
from typing import Any

from footnoted.cli.arguments import Call
from footnoted.cli.chat.loop import Chat
from footnoted.cli.chat.screen import Screen
from footnoted.cli.output import with_command_defaults
from footnoted.config import load_settings
from footnoted.jobs.conversation import Conversation
from footnoted.runs.run import Run
from footnoted.settings import DEFAULT_OUT

TASK_STEPS = 3


def run(call: Call) -> int:
    screen, settings = Screen(), load_settings(**call.options)
    out = settings.out or DEFAULT_OUT
    if call.resume is None:
        chosen: dict[str, Any] = {"out": out, "task_steps": settings.task_steps or TASK_STEPS}
        conversation = Conversation.start(
            load_settings(**with_command_defaults(call.options) | chosen), screen.warn
        )
    else:
        conversation = Conversation.reopen(call.resume, load_settings(settings, out=out), screen.warn)
    with closing(conversation):
        # A wrong setting is reported now, not after a long question has been typed.
        with closing(Run(conversation.settings)) as trial:
            setup = f"Model: {trial.model_name}. Sources: {', '.join(trial.lookup.names)}."
        screen.say(f"footnoted chat. {setup}", "bold")
        Chat(conversation, screen).talk()
    return 0
