"""Telling whether files are as they were."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from rendscope.readers.kinds import PAGES


def digest_of(paths: Iterable[Path]) -> str:
    """A digest of the files' contents. A folder stands for its pages."""
    whole = hashlib.sha256()
    for path in paths:
        pages = (
            sorted(p for p in path.iterdir() if p.suffix.lower() in PAGES and p.is_file())
            if path.is_dir()
            else [path]
        )
        for page in pages:
            with page.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
