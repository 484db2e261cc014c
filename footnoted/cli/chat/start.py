"""`footnoted chat`: the research graph with a person in the loop."""

from contextlib import closing

from footnoted.cli.arguments import Call
from footnoted.cli.output import with_command_defaults
from footnoted.settings import DEFAULT_OUT, Settings
from footnoted.settings.loading import with_options


def run(call: Call, settings: Settings) -> int:
    print("footnoted chat", flush=True)  # Before the heavy modules load.

    from footnoted.cli.chat.loop import Chat
    from footnoted.cli.chat.screen import Screen
    from footnoted.cli.progress import Progress
    from footnoted.jobs.conversation import Conversation
    from footnoted.runs.run import Run

    screen = Screen()
    if call.resume is None:
        settings = with_command_defaults(settings)
        conversation = Conversation.start(settings, screen.warn)
    else:
        settings = with_options(settings, out=settings.out or DEFAULT_OUT)
        conversation = Conversation.reopen(call.resume, settings, screen.warn)
    with closing(conversation):
        # A wrong setting is reported now, not after a long question has been typed.
        with Progress(settings) as progress, closing(Run(conversation.settings, None, [progress])) as trial:
            setup = f"Model: {trial.model_name}. Sources: {', '.join(trial.lookup.names)}."
        screen.say(setup, "bold")
        Chat(conversation, screen).talk()
    return 0
