"""A report as an HTML page, a Word document or a PDF, each made from one parse of its Markdown."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec

from footnoted.errors import UsageError
from footnoted.evidence.records import Report

_MODULES = {"html": "page", "docx": "word", "pdf": "pdf"}


def require(formats: Iterable[str]) -> None:
    """Refuse a format that cannot be made here, before any research is paid for."""
    for name in formats:
        if name != "md" and name not in _MODULES:
            raise UsageError(f"There is no format {name!r}. Choose from md, {', '.join(_MODULES)}.")
        if name == "pdf" and find_spec("typst") is None:
            raise UsageError('PDF needs the pdf extra. In a clone of footnoted, run: pip install ".[pdf]"')


def render(report: Report, format: str) -> bytes:
    """The contents of the report's file in "html", "docx" or "pdf"."""
    from footnoted.report.formats.tree import parse

    require([format])
    content: bytes = import_module(f"{__package__}.{_MODULES[format]}").render(parse(report))
    return content
