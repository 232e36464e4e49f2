"""What a person asks a comparison to show. Nothing here is slow to import."""

from dataclasses import dataclass
from pathlib import Path

from rendscope.errors import RendscopeError
from rendscope.readers.kinds import PdfPage

LETTERS = "ABCD"  # the panes' names
STREAMS = ("curve", "surface", "raster")  # Eq. 6's messages
TRUTH = -1
MOST_CLUSTERS = 12
COLOURINGS = {
    "pca": "PCA",
    "channel": "One channel",
    "norm": "Norm",
    "clusters": "Clusters",
    "difference": "Difference",
    "similarity": "Similarity to a point",
    "winners": "Winners of the global max",
    "detections": "Detections compared",
}


@dataclass(frozen=True)
class Pane:
    file: str | Path | PdfPage
    model: str  # a bundled name, a model file, or a folder of one run's checkpoints
    stage: int = -1  # 0 is the input to block 1; -1, or one past the model's depth, is its last
    stream: str = (
        "sum"  # or the `curve`, `surface` or `raster` message; the sum where there is no such message
    )
    off: frozenset[str] = frozenset()  # streams that give zeros in every block
    checkpoint: int = -1  # which of a run's


@dataclass(frozen=True)
class Colouring:
    kind: str = "pca"
    channel: int = 0
    clusters: int = 6
    against: int = 0  # the pane that differences and detections are taken against, or `TRUTH`
    picked: tuple[str | Path, int] | None = None  # a file and one of its fragments

    def __post_init__(self) -> None:
        if self.kind not in COLOURINGS:
            raise RendscopeError(f"no colouring {self.kind!r}; there are {', '.join(COLOURINGS)}")
        if self.channel < 0 or not 2 <= self.clusters <= MOST_CLUSTERS:
            raise RendscopeError(f"channels count from 0, and there are 2 to {MOST_CLUSTERS} clusters")


def stage_title(stage: int) -> str:
    return f"Block {stage}" if stage else "Input"
