"""The user's own files: found, read once, and searched passage by passage."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from footnoted.errors import UnreadableError, UsageError
from footnoted.evidence.records import Failure, Page
from footnoted.language.ranking import Index
from footnoted.readers.reading import read_bytes
from footnoted.text import one_line

MAX_DOCUMENTS = 50_000
MAX_FILE_BYTES = 100_000_000
PASSAGE_LENGTH = 1_500

_READABLE = re.compile(r"\.(?:txt|text|md|markdown|rst|x?html?|pdf|doc[xm]|[ct]sv)")
_UNSUPPORTED = re.compile(r"\.(?:doc|rtf|od[tsp]|xls[xmb]?|pptx?|pages|numbers|epub|eml|msg|mht(?:ml)?|djvu)")
_NEVER_READ = re.compile(
    r"\..*|~\$.*|footnoted\.ya?ml|.*\.(?:lock|env)|.*\.env\.txt|.*-lock\.(?:json|yaml)", re.I
)
_SIGNATURE = re.compile(rb"%PDF-|PK\x03\x04.*word/|\s*<(?i:!doctype html|html)", re.S)
_RESULT_SUFFIXES = (".md", ".json", ".html", ".docx", ".pdf")


class Documents:
    """Every readable document under some files and folders."""

    def __init__(self, paths: Sequence[str], skip: Sequence[str] = ()) -> None:
        self.failures: list[Failure] = []
        self._pages: list[Page] = []
        # If all the documents lie in the output folder, that is where the user keeps them.
        for path, root in self._find(paths, skip) or self._find(paths, ()):
            try:
                page = read_document(path)
            except UnreadableError as error:
                self._fail(path, root, str(error))
            else:
                page.publisher = _shown(path, root.parent)
                self._pages.append(page)
        if not self._pages:
            raise UsageError(self._nothing_readable(paths))

        self._owners: list[int] = []  # For each passage, the position of its document.
        self._index = Index(self._passages())

    def __len__(self) -> int:
        return len(self._pages)

    def search(self, query: str, limit: int, since: str | None = None) -> list[Page]:
        """The documents with the best passages, best first. Undated ones pass any `since`."""
        owners = dict.fromkeys(self._owners[passage] for passage in self._index.best(query))
        pages = (self._pages[owner] for owner in owners)
        return [page for page in pages if not (since and page.date and page.date < since)][:limit]

    def _passages(self) -> Iterator[str]:
        for owner, page in enumerate(self._pages):
            name = Path(page.publisher).stem
            parts: list[str] = []
            length = 0
            for count, sentence in enumerate(page.sentences, 1):
                parts += [sentence.heading, sentence.lead_in, sentence.text]
                length += len(sentence.text)
                if length >= PASSAGE_LENGTH or count == len(page.sentences):
                    self._owners.append(owner)
                    yield " ".join(dict.fromkeys([page.title, name, *parts]))
                    parts, length = [], 0

    def _find(self, paths: Sequence[str], skip: Sequence[str]) -> list[tuple[Path, Path]]:
        """Each file once, with the named file or folder that led to it."""
        self.failures = []
        roots = [_existing(path) for path in paths]
        skipped = {Path(folder).expanduser().resolve() for folder in skip}
        found: dict[Path, tuple[Path, Path]] = {}
        for root in roots:
            if _is_result(root):
                self._fail(root, root, "a report by footnoted, which is no source")
                continue
            for path in self._walk(root, roots, skipped) if root.is_dir() else [root]:
                found.setdefault(path.resolve(), (path, root))
                if len(found) > MAX_DOCUMENTS:
                    raise UsageError(f"--docs holds over {MAX_DOCUMENTS:,} documents. Name a smaller folder.")
        return list(found.values())

    def _walk(self, root: Path, roots: list[Path], skipped: set[Path]) -> Iterator[Path]:
        def refuse(error: OSError) -> None:
            self._fail(Path(error.filename), root, _cannot_open(error))

        for folder, folders, names in os.walk(root, onerror=refuse):
            here = Path(folder)
            folders[:] = sorted(
                name for name in folders if not _is_hidden(here / name) and here / name not in skipped
            )
            for path in (here / name for name in sorted(names)):
                if _is_hidden(path) or (path.is_symlink() and not _leads_inside(path, roots)):
                    continue
                if _is_document(path) and not _is_result(path):
                    yield path

    def _fail(self, path: Path, root: Path, reason: str) -> None:
        self.failures.append(Failure(_shown(path, root.parent if path == root else root), reason))

    def _nothing_readable(self, paths: Sequence[str]) -> str:
        lines = [f"No readable document in {', '.join(map(str, paths))}."]
        lines += [f"  {failure.subject}: {failure.reason}" for failure in self.failures[:20]]
        if len(self.failures) > 20:
            lines.append(f"  and {len(self.failures) - 20:,} more")
        return "\n".join([*lines, "Give --docs text, Markdown, HTML, PDF, Word (.docx) or CSV files."])


def read_document(path: Path) -> Page:
    """Read one file, or raise UnreadableError with the reason."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableError(f"too large: over {MAX_FILE_BYTES // 1_000_000} MB")
        if not path.is_file():
            raise UnreadableError("not a regular file")
        if _UNSUPPORTED.fullmatch(path.suffix.lower()):
            raise UnreadableError(
                f"{path.suffix.lower()} files are not supported: save it as PDF, .docx or CSV"
            )
        page = read_bytes(path.read_bytes(), path.resolve().as_uri())
    except OSError as error:
        raise UnreadableError(_cannot_open(error)) from error
    page.private = True
    page.publisher = one_line(path.name)
    page.retrieved = datetime.now(UTC).isoformat(timespec="seconds")
    return page


def _existing(name: str) -> Path:
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, RuntimeError, ValueError):
        raise UsageError(f"--docs: cannot find {name}. Name a file or folder that exists.") from None
    if path.is_file() and re.fullmatch(r"\.env.*|.*\.env|footnoted\.ya?ml", path.name, re.I):
        raise UsageError(
            f"--docs: {name} holds settings and may hold keys, so it is never read. Leave it out."
        )
    return path


def _is_hidden(path: Path) -> bool:
    if _NEVER_READ.fullmatch(path.name):
        return True
    return os.name == "nt" and bool(getattr(path.lstat(), "st_file_attributes", 0) & 2)


def _leads_inside(link: Path, roots: list[Path]) -> bool:
    target = Path(os.path.realpath(link))
    ways = (target.relative_to(root).parts for root in roots if target.is_relative_to(root))
    return any(not any(map(_NEVER_READ.fullmatch, parts)) for parts in ways) and not _is_result(target)


def _is_document(path: Path) -> bool:
    """Other text, such as code or a key file, is left alone unless the user names it."""
    suffix = path.suffix.lower()
    return bool(
        _READABLE.fullmatch(suffix) or _UNSUPPORTED.fullmatch(suffix) or _SIGNATURE.match(_opening(path))
    )


def _is_result(path: Path) -> bool:
    if path.suffix not in _RESULT_SUFFIXES or path.is_dir():
        return False
    return bool(re.match(rb"# Research Query\s*[\r\n]", _opening(path.with_suffix(".md"))))


def _opening(path: Path) -> bytes:
    """Without zero bytes and byte order marks, ASCII is the same in every encoding that editors save."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(2048).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    return b""


def _cannot_open(error: OSError) -> str:
    return f"cannot be opened: {(error.strerror or 'unknown error').lower()}"


def _shown(path: Path, folder: Path) -> str:
    return one_line(path.relative_to(folder).as_posix())
