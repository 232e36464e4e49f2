"""The stages on the timeline, and the layers that each one shows."""

from enum import Enum

DEFAULT_BLOCKS = 5


class Layer(Enum):
    DRAWING = "Drawing"
    ANNOTATION = "Text, hatches, pictures"
    GRAPH = "Nodes and edges"
    REGIONS = "Regions (hyperedges)"
    FRAGMENTS = "Fragments"
    FEATURES = "PCA colours"
    DETECTIONS = "Detections"


_PRESETS = {
    "source": {Layer.DRAWING, Layer.ANNOTATION},
    "hypergraph": {Layer.GRAPH, Layer.REGIONS},
    "fragments": {Layer.GRAPH, Layer.FRAGMENTS},
    "detections": {Layer.DRAWING, Layer.ANNOTATION, Layer.DETECTIONS},
}
_CAPTIONS = {
    "source": "The file as it was read. Text, hatches, dimensions and pictures are shown but not analysed.",
    "hypergraph": "Ends and crossings are nodes, the curves between them edges, and enclosed regions hyperedges.",
    "fragments": "Each edge is sampled into fragments, which take their features from its two nodes.",
    "detections": "Edges that belong together are grouped, and each group is scored as a whole.",
}


def stage_names(blocks: int) -> list[str]:
    return ["source", "hypergraph", "fragments", *(f"block{n}" for n in range(1, blocks + 1)), "detections"]


def title_of(stage: str) -> str:
    return stage.replace("block", "block ").capitalize()


def caption_of(stage: str) -> str:
    return _CAPTIONS.get(
        stage, f"The fragments' features after {title_of(stage).lower()}: alike in colour, alike in meaning."
    )


def layers_of(stage: str) -> set[Layer]:
    return set(_PRESETS.get(stage, {Layer.FEATURES}))


def feature_stage(stage: str, blocks: int) -> int:
    """Which of the network's features go with a stage: 0 is the input to block 1."""
    return min(blocks, max(0, stage_names(blocks).index(stage) - 2))
