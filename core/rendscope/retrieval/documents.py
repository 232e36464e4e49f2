"""Any document as pictures."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from rendscope.errors import FormatError, ViewsError
from rendscope.multiview import clues
from rendscope.multiview.documents import Drawings
from rendscope.multiview.excerpts import Paths, files_of
from rendscope.multiview.figures import Figure, whole_figures
from rendscope.multiview.morphology import grown
from rendscope.multiview.objects import Contents, read_contents
from rendscope.multiview.sorting import Subject
from rendscope.progress import Progress, silent
from rendscope.readers import kinds
from rendscope.readers.meshes import Mesh, read_mesh
from rendscope.readers.pages import Page
from rendscope.retrieval.contents import kind_of
from rendscope.retrieval.pictures import Pictures, of_figures, of_mesh

_MOST_FIGURES = 12
# Where the figures make no solid, one that is smaller than this share of the largest is a detail or a logo.
_SMALLEST = 0.35


def read_document(document: Paths, progress: Progress = silent) -> Mesh | Drawings:
    """Several paths are the pages of one object. Raises `SeveralObjectsError` if they are not."""
    read = _read(document, progress)
    return read if isinstance(read, Mesh) else read.only()


def documents_in(source: Path, progress: Progress) -> list[tuple[str, tuple[int, ...], Mesh | Drawings]]:
    """One for each thing that a source shows: the member of a folder and the pages that it is, if not the whole."""
    if isinstance(read := _read(source, progress), Mesh):
        return [("", (), read)]
    apart = [each for each in read.loose if _stands_alone(each, read)]
    if len(subjects := sorted([*read.objects, *apart], key=lambda each: each.numbers)) < 2:
        read.report_loose(read.loose if read.objects else ())
        return [("", (), read.only())]
    read.report_loose([each for each in read.loose if not _stands_alone(each, read)])
    documents: list[tuple[str, tuple[int, ...], Mesh | Drawings]] = []
    for subject in subjects:
        pages = [read.whole.pages[number - 1] for number in subject.numbers]
        if source.is_dir() and len({page.path for page in pages}) == 1:
            is_whole = len(pages) == sum(page.path == pages[0].path for page in read.whole.pages)
            numbers = () if is_whole else tuple(page.number + 1 for page in pages)
            documents.append((pages[0].path.name, numbers, subject.drawings))
        else:
            documents.append(("", subject.numbers, subject.drawings))
    return documents


def _stands_alone(page: Subject, contents: Contents) -> bool:
    """Whether a page that makes no solid is a document all the same, and not a perspective or a detail of another."""
    whole, objects = contents.whole, contents.objects
    names, figures = list(whole.names.values()), page.drawings.figures
    if len(objects) < 2 and len(names) > len(whole.pages) / 2:
        return False
    if len(objects) > 1 or (
        len(figures) > 1 and figures[0].drafted and all(len(each.numbers) == 1 for each in objects)
    ):
        return True
    is_folder = len({each.path for each in whole.pages}) > 1
    if (used := sum(len(each.numbers) for each in objects)) > 1:
        return len(contents.loose) > 2 * used  # among so many pages, a few fit by chance
    return is_folder or len(contents.loose) > _MOST_FIGURES


def _read(document: Paths, progress: Progress) -> Mesh | Contents:
    first, *rest = files = files_of(document)
    if not rest and kind_of(first) != "drawings":
        return read_mesh(first)
    if rest and (solid := next((file for file in files if kind_of(file) != "drawings"), None)):
        raise FormatError(f"several files must be the views of one object; search for {solid.name} alone")
    if first.is_file() and first.suffix.lower() not in (*kinds.PAGES, *kinds.DRAWINGS, ".json"):
        raise FormatError("not a mesh, a part, an image, a PDF or a vector sheet")
    return read_contents(document, progress)


def pictures_of(document: Paths, progress: Progress = silent) -> Pictures:
    """A mesh's or a part's six views, or the views among a document's figures."""
    read = read_document(document, progress)
    return of_mesh(read) if isinstance(read, Mesh) else of_drawings(read)


def with_thumbnail(document: Paths, progress: Progress = silent) -> tuple[Pictures, bytes]:
    return thumbnailed(read_document(document, progress), kind_of(files_of(document)[0]))


def thumbnailed(read: Mesh | Drawings, kind: str) -> tuple[Pictures, bytes]:
    """The pictures, and a PNG: of a solid from above a corner, or of the largest figure."""
    if isinstance(read, Mesh):
        z_up = -90 * (kind == "part")
        corner = Rotation.from_euler("x", 25, True) * Rotation.from_euler("xy", [z_up, -35], True)
        pictures, cover = of_mesh(read), of_mesh(read, corner.as_matrix()[None]).darkness[0]
    else:
        pictures = of_drawings(read)
        cover = pictures.darkness[(pictures.darkness.sum((1, 2)) * pictures.sizes.max(1) ** 2).argmax()]
    return pictures, cv2.imencode(".png", 255 - cover, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].tobytes()


def of_drawings(drawings: Drawings) -> Pictures:
    figures = [figure for figure in _views_in(drawings) if figure.silhouette.any()]
    if not figures:
        raise ViewsError("no figure was found, so the page is blank or holds only text")
    return of_figures(figures[:: -(-len(figures) // _MOST_FIGURES)])


def _views_in(drawings: Drawings) -> Sequence[Figure]:
    if drawings.calibrated and (rig := drawings.calibrated.rig):
        inks = [view.darkness * grown(view.silhouette, 4) for view in rig.views if view.darkness is not None]
        return whole_figures([Page(Path(), 0, ink) for ink in inks])
    figures = drawings.figures
    named = [figure for figure in figures if drawings.names.get(figure.page.path) in clues.MEANINGS]
    # Which view is which does not matter here, only which figures are views.
    if len(named) > 1 and not drawings.saved:
        return named
    solution = drawings.solve()
    if not solution.problem:
        return [solution.figures[number] for number in solution.poses]
    sizes = np.array([figure.size.max() for figure in figures])
    return [figure for figure, size in zip(figures, sizes) if size >= _SMALLEST * sizes.max()]
