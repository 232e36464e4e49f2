"""What kind of document a path is, and whether it has changed."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from rendscope import limits
from rendscope.multiview.corrections import corrections_file
from rendscope.readers import kinds
from rendscope.runtime.cache import file_digest, stamp


def kind_of(path: Path) -> str:
    suffix = path.suffix.lower()
    kind = "part" if suffix in kinds.PARTS else "mesh" if suffix in kinds.MESHES else "drawings"
    return "drawings" if path.is_dir() else kind


def stamp_of(document: Path) -> str:
    """Quick, but it also changes when the files are copied."""
    return _hashed(document, stamp)


def digest_of(document: Path) -> str:
    """Of the files' contents."""
    return _hashed(document, _content)


def _content(file: Path) -> str | None:
    with suppress(OSError):  # reading the document will say what is wrong
        if file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
            return file_digest(file)
    return None


def _hashed(document: Path, fact: Callable[[Path], object]) -> str:
    """Of all that is read for it, and of nothing else that lies beside it, such as the library."""
    files, suffix = [document], document.suffix.lower()
    if document.is_dir():
        with suppress(OSError):
            files = [path for path in document.iterdir() if path.suffix.lower() in (*kinds.IMAGES, ".json")]
    elif suffix == ".gltf":
        files += document.parent.glob("*.[bB][iI][nN]")
    elif suffix not in (*kinds.MESHES, *kinds.PARTS):
        files.append(corrections_file(document))
    facts = {path.name: fact(path) for path in files if path == document or path.name[0] != "."}
    return hashlib.sha1(json.dumps(facts, sort_keys=True).encode()).hexdigest()
