"""The files that a folder gives to a batch, and those that it does not."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rendscope.errors import cause_of
from rendscope.omissions import Omission, collect_omissions, report_omissions
from rendscope.readers import kinds
from rendscope.readers.dwg import why_passed_over

Paths = Iterable[str | os.PathLike[str]]

# The files that documents are made of, for `reconstruct` and `index`.
DOCUMENTS = (*kinds.PAGES, *kinds.DRAWINGS, *kinds.MESHES, *kinds.PARTS)
# Types that may hold a drawing or a part. Nobody expects a result from the notes and photographs beside them.
_MAY_HOLD_WORK = frozenset(
    (
        *(*kinds.DRAWINGS, *kinds.PARTS, *kinds.MESHES, ".pdf", ".tif", ".tiff"),
        *(".dwf", ".dwfx", ".dxb", ".dgn", ".rvt", ".rfa", ".ifc", ".ifczip", ".pln", ".vwx", ".skp"),
        *(".eps", ".ps", ".ai", ".cdr", ".emf", ".wmf", ".plt", ".hpgl", ".vsd", ".vsdx", ".odg"),
        *(".stpz", ".stpx", ".x_t", ".x_b", ".sat", ".sab", ".jt", ".3dm", ".fcstd", ".f3d", ".prt", ".asm"),
        *(".sldprt", ".sldasm", ".slddrw", ".ipt", ".iam", ".idw", ".par", ".psm", ".dft"),
        *(".catpart", ".catproduct", ".catdrawing", ".3mf", ".amf", ".fbx", ".dae", ".3ds", ".wrl", ".usdz"),
        *(".3dxml", ".stpxz", ".xmt_txt", ".cgr", ".dwt"),
        *(".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar", ".7z", ".rar", ".z", ".zst"),
    )
)
_OTHER_PICTURES = (".heic", ".heif", ".avif", ".jp2", ".jxl", ".djvu", ".psd")


def files_under(paths: Paths, suffixes: Sequence[str]) -> list[str]:
    """The paths, with each folder replaced by the files of these types in and under it, if it has any."""
    found = []
    for given in (os.fspath(path) for path in paths):
        inside = [
            os.path.join(folder, name)
            for folder, _, names in _walk(given)
            for name in names
            if Path(name).suffix.lower() in suffixes and not why_passed_over(os.path.join(folder, name))
        ]
        found += inside or [given]
    return found


def passed_over(paths: Paths, suffixes: Sequence[str]) -> list[Omission]:
    """What may hold drawings or parts in and under these folders, and is missed by reading files of these types."""
    tops = [os.fspath(path) for path in paths if os.path.isdir(path)]
    covered, left_out = [Path(top).resolve() for top in tops], []

    def unreadable(error: OSError) -> None:
        left_out.append(Omission(error.filename, f"folder that cannot be read ({cause_of(error)})"))

    for folder, folders, names in (listing for top in tops for listing in _walk(top, unreadable)):
        for path in (os.path.join(folder, name) for name in folders):
            if os.path.islink(path) and not any(map(Path(path).resolve().is_relative_to, covered)):
                left_out.append(Omission(path, "link to a folder (name it to have it read)"))
        left_out += _files_passed_over((os.path.join(folder, name) for name in names), suffixes)
    return left_out


def pages_passed_over(folder: Path, pages: Sequence[Path]) -> list[Omission]:
    """What may hold a view in a folder from which these pages are read. A page's namesake is the same view."""
    names, own = {page.stem for page in pages}, {page.suffix.lower() for page in pages}
    others = [
        str(path) for path in sorted(folder.iterdir()) if path.name[0] != "." and path.stem not in names
    ]
    solids, kind = (*kinds.MESHES, *kinds.PARTS), pages[0].suffix[1:].upper()
    return [
        each._replace(what=f"this file, as the views are taken from the folder's {kind} files")
        if Path(each.file).suffix.lower() in DOCUMENTS
        else each
        for each in _files_passed_over(others, (*own, *kinds.IMAGES, *solids))
    ]


@contextmanager
def as_one_of_many(document: str) -> Iterator[None]:
    """In a batch, what lies beside a folder's images is a document of its own, or was listed by `passed_over`."""
    left_out: list[Omission] = []
    try:
        with collect_omissions() as left_out:
            yield
    finally:
        report_omissions(
            each
            for each in left_out
            if Path(each.file).parent != Path(document) or Path(each.file).suffix.lower() in kinds.IMAGES
        )


def _files_passed_over(files: Iterable[str], suffixes: Sequence[str]) -> Iterator[Omission]:
    """Those of these files that may matter, and are of none of these types."""
    for file in files:
        if (suffix := os.path.splitext(file)[1].lower()) in suffixes:
            if cause := why_passed_over(file):
                yield Omission(file, cause)
        elif suffix in _MAY_HOLD_WORK or (suffix in _OTHER_PICTURES and ".png" in suffixes):
            yield Omission(file, f"{suffix[1:].upper()} file (not a type that is read here)")
        elif os.path.islink(file) and not os.path.exists(file):
            yield Omission(file, "link that leads nowhere")


def _walk(
    top: str, unreadable: Callable[[OSError], None] | None = None
) -> Iterator[tuple[str, list[str], list[str]]]:
    """As `os.walk`, in order and without hidden names."""
    for folder, folders, names in os.walk(top, onerror=unreadable):
        folders[:] = sorted(name for name in folders if name[0] != ".")
        yield folder, folders, sorted(name for name in names if name[0] != ".")
