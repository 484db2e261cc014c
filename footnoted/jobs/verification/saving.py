"""A verification's files: the result as JSON, a page to read, and a Word file's commented copy."""

import json
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from footnoted.files import read_versioned, restore, write_atomically
from footnoted.jobs.batch.unsaved import UnsavedError
from footnoted.jobs.verification.records import Verification
from footnoted.readers.file import File
from footnoted.report.file_links import FileLinks
from footnoted.report.saving import claim_name, slug

FORMATS = ("html", "docx")


def save_verification(
    result: Verification, file: File, folder: Path, formats: Iterable[str], docs: Iterable[str]
) -> None:
    """Write under a name that nothing has yet, so never over the original, and list the files in `result`."""
    links = FileLinks.of_docs(docs, folder)
    path = None
    try:
        path = claim_name(folder, f"{result.date} verified {slug(PurePosixPath(result.document).stem)}")
        data = json.dumps(result.to_json(), ensure_ascii=False, indent=1).encode()
        contents = {"json": data} | {
            name: render(result, name, file, links) for name in formats if name in FORMATS
        }
        for name, content in contents.items():
            write_atomically(path.with_suffix(f".{name}"), content)
            result.files.append(str(path.with_suffix(f".{name}")))
    except OSError as error:
        if path and not result.files:
            path.with_suffix(".json").unlink(missing_ok=True)  # It only claimed the name.
        message = f"Cannot save the result in {folder}: {error.strerror}. Make room there."
        raise UnsavedError(message, result) from None


def load_verification(path: Path) -> Verification:
    return restore(Verification, read_versioned(path, dict) | {"files": [str(path)]}, path)


def render(result: Verification, format: str, file: File, links: FileLinks) -> bytes:
    if format == "docx":
        from footnoted.jobs.verification.to_word import commented

        return commented(result, file.data, links)
    from footnoted.jobs.verification.to_html import page_of

    return page_of(result, links)
