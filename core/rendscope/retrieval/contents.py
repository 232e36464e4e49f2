"""What kind of document a path is, and whether it has changed."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from rendscope import limits
from rendscope.dependencies import namesakes, stamp
from rendscope.multiview import calibration
from rendscope.multiview.corrections import SUFFIX, corrections_file
from rendscope.readers import kinds
from rendscope.readers.files import inside
from rendscope.runtime.cache import file_digest


def kind_of(path: Path) -> str:
    suffix = path.suffix.lower()
    kind = "part" if suffix in kinds.PARTS else "mesh" if suffix in kinds.MESHES else "drawings"
    return "drawings" if path.is_dir() else kind


def linked_names(document: Path, dependencies: Iterable[str]) -> tuple[str, ...]:
    """The dependencies besides a document's own files, by names that hold wherever its folder is moved."""
    own, names = set(map(os.path.realpath, _own_files(document))), set()
    for path in map(Path, dependencies):
        listed = document.is_dir() and path.parent == Path(os.path.abspath(document)) and _is_listed(path)
        if not listed and os.path.realpath(path) not in own:
            tops = (top for top in _folders_of(document) if path.is_relative_to(top))
            names |= {path.relative_to(top).as_posix() for top in tops}
    return tuple(sorted(names))


def stamp_of(document: Path, linked: Sequence[str] = ()) -> str:
    """Quick, but it also changes when the files are copied."""
    return _hashed(document, linked, stamp)


def digest_of(document: Path, linked: Sequence[str] = ()) -> str:
    """A digest of the contents of a document's files."""
    return _hashed(document, linked, _content)


def _content(file: Path) -> str | None:
    with suppress(OSError):  # reading the document will say what is wrong
        if file.is_file() and file.stat().st_size <= limits.FILE_BYTES:
            return file_digest(file)
    return None


def _hashed(document: Path, linked: Sequence[str], fact: Callable[[Path], object]) -> str:
    """A digest of all files that are read for a document, and of no others beside it, such as the library."""
    facts = {path.name: fact(path) for path in _own_files(document)}
    tops = _folders_of(document) if linked else []
    for name in linked:
        # The names come from the library, which may be a stranger's.
        places = dict.fromkeys(filter(None, (inside(top, name) for top in tops)))
        files = (file for place in places for file in namesakes(place) if inside(place.parent, file.name))
        facts[f"/{name}"] = list(map(fact, files))
    return hashlib.sha1(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def _own_files(document: Path) -> list[Path]:
    if document.is_dir():
        with suppress(OSError):
            return list(filter(_is_listed, document.iterdir()))
    return [document, corrections_file(document)] if kind_of(document) == "drawings" else [document]


def _is_listed(path: Path) -> bool:
    """Whether a file counts as one of its folder's own."""
    is_page = path.suffix.lower() in kinds.IMAGES or path.name.endswith(SUFFIX)
    return path.name == calibration.FILE_NAME or (is_page and path.name[0] != ".")


def _folders_of(document: Path) -> list[Path]:
    """The folders that a document's links may lead into. For a symbolic link they include that of its target."""
    paths = [Path(os.path.abspath(document)), document.resolve()]
    folders = paths if document.is_dir() else [path.parent for path in paths]
    return list(dict.fromkeys([folders[0], folders[0].resolve(), folders[1]]))
