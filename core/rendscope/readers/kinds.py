"""File types by their names."""

from dataclasses import dataclass

CAD_DRAWINGS = (".dxf", ".dwg")
DRAWINGS = (".svg", ".svgz", *CAD_DRAWINGS)
# All that can be read as a drawing. A PDF can also be taken for pages of views.
PLANS = (*DRAWINGS, ".pdf")
IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".ppm", ".pgm", ".pbm", ".pnm")
PAGES = (*IMAGES, ".pdf")
STEP = (".step", ".stp", ".p21", ".stpz", ".stepz")
PARTS = (*STEP, ".iges", ".igs", ".brep", ".brp")
MESHES = (".stl", ".obj", ".ply", ".off", ".gltf", ".glb")


@dataclass(frozen=True)
class PdfPage:
    """One page of a PDF. It goes wherever a drawing's path does, and as a path it is the PDF's.

    Attributes:
        file: The PDF's path.
        page: From 1.
    """

    file: str
    page: int

    def __fspath__(self) -> str:
        return self.file

    def __str__(self) -> str:
        return f"{self.file}, page {self.page}"


Input = str | PdfPage


def page_of(source: object, page: int | None = None) -> int | None:
    """`page` if there is one, and else the source's own."""
    return source.page if page is None and isinstance(source, PdfPage) else page
