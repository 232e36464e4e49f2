"""The kinds of document that the window opens. A file goes to the first that takes it."""

from rendscope_app.kinds.drawing.document import DrawingDocument
from rendscope_app.kinds.multiview.document import MultiviewDocument
from rendscope_app.kinds.part.document import PartDocument
from rendscope_app.model.document import Document

KINDS: list[type[Document]] = [
    DrawingDocument,
    PartDocument,
    MultiviewDocument,
]
