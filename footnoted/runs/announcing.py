"""How every run opens and, if it fails, ends, whatever its job."""

from collections.abc import Iterator
from contextlib import contextmanager

from footnoted.errors import NoEvidenceError, SaveError
from footnoted.events import Failed, Notice, Started
from footnoted.runs.run import Run
from footnoted.runs.state import resume_command
from footnoted.runs.store import STATE


@contextmanager
def announced(run: Run, job: str, title: str, sources: tuple[str, ...] = ()) -> Iterator[None]:
    """`sources` are named in place of the run's own."""
    folder = run.store.folder if run.store else None
    context = run.reader.profile.context if run.reader else None
    try:
        sources = sources or run.lookup.names
        run.emit(Started(title, run.model_name, context, sources, str(folder) if folder else None, job))
        for text in run.settings.notices:
            run.emit(Notice(text))
        yield
    except BaseException as error:  # Ctrl-C too: the log says how every run ended.
        run.emit(Failed(run.settings.redact(str(error) or type(error).__name__)))
        if folder and (folder / STATE).exists() and _leaves_work(error):
            error.add_note(f"To go on where it stopped: {resume_command(folder)}")
        raise


def _leaves_work(error: BaseException) -> bool:
    if isinstance(error, SaveError):
        return not (error.report and error.report.files)
    return not isinstance(error, NoEvidenceError)
