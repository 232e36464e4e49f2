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
    """What one pane of a comparison shows.

    Attributes:
        file: A drawing or a part.
        model: A bundled model's name, a model file, or a folder of one run's checkpoints.
        stage: 0 is the input to block 1. -1, or a stage past the model's depth, is its last.
        stream: "sum", or the "curve", "surface" or "raster" message. A stage without that message shows the sum.
        off: The streams that give zeros in every block.
        checkpoint: Which of a run's checkpoints, from 0. -1 is the last.
    """

    file: str | Path | PdfPage
    model: str
    stage: int = -1
    stream: str = "sum"
    off: frozenset[str] = frozenset()
    checkpoint: int = -1


@dataclass(frozen=True)
class Colouring:
    """How the panes of a comparison are coloured.

    Attributes:
        kind: "pca", "channel", "norm", "clusters", "difference", "similarity", "winners" or "detections".
        channel: The channel that "channel" shows, from 0.
        clusters: How many clusters "clusters" makes, from 2 to 12.
        against: The pane that differences and detections are taken against, from 0, or -1 for the true labels.
        picked: The point for "similarity": a file, and the number of one of its fragments.
    """

    kind: str = "pca"
    channel: int = 0
    clusters: int = 6
    against: int = 0
    picked: tuple[str | Path, int] | None = None

    def __post_init__(self) -> None:
        if self.kind not in COLOURINGS:
            raise RendscopeError(f"no colouring {self.kind!r}; there are {', '.join(COLOURINGS)}")
        if self.channel < 0 or not 2 <= self.clusters <= MOST_CLUSTERS:
            raise RendscopeError(f"channels count from 0, and there are 2 to {MOST_CLUSTERS} clusters")


def stage_title(stage: int) -> str:
    return f"Block {stage}" if stage else "Input"
