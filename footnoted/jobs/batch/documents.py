"""Whether the documents that a batch or a table drew on have changed."""

import hashlib

from footnoted.jobs.editions import file_digest
from footnoted.settings import Settings
from footnoted.sources.index.listing import list_documents


def documents_digest(settings: Settings, own_list: str) -> str:
    """The job's own list, at this resolved path, may lie among them. Adding to it changes none of them."""
    if not settings.docs:
        return ""
    files = list_documents(settings.docs, [settings.out] if settings.out else []).files
    digests = sorted((file.path, file_digest(file.path)) for file in files if file.path != own_list)
    return hashlib.sha256(ascii(digests).encode()).hexdigest()
