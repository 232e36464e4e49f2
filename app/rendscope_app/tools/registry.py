"""The modes that the window has besides showing a document."""

from collections.abc import Callable
from typing import NamedTuple

from rendscope_app.model.state import State


class Mode(NamedTuple):
    title: str
    page: str  # "module:Class", which is imported when it is first needed
    icon: str
    tip: str
    key: str
    is_available: Callable[[State], bool] = lambda _: True
    # A second command, with its key, if only that one brings the current document along.
    follow: tuple[str, str] | None = None


MODES = {
    "compare": Mode(
        "Compare",
        "rendscope_app.tools.compare.page:ComparePage",
        "columns-2",
        "Two models' features side by side. For a part: RendNet beside PointNet",
        "Ctrl+Shift+C",
        lambda state: any(document.COMPARED_MODELS for document in state.documents),
    ),
    "library": Mode(
        "Library",
        "rendscope_app.tools.library.page:LibraryPage",
        "library",
        "Search a folder of drawings, meshes and parts by shape",
        "Ctrl+Shift+L",
        follow=("Find &similar in the library", "Ctrl+L"),
    ),
}
