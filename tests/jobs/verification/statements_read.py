"""How verify reads a document, without the fetching and judging that follow."""

from footnoted.jobs.verification.passages import of_markdown, read_passages
from footnoted.jobs.verification.statements import read_statements
from footnoted.readers.file import File


def statements_of(document, name="report.md"):
    """`document` is Markdown as text, or any file's bytes."""
    if isinstance(document, str):
        return read_statements(list(of_markdown(document)))
    return read_statements(read_passages(File(document, f"file:///{name}"))[0])
