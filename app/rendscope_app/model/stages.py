"""The stages of the network, and the layers that show at each. Workspaces hold the names of both."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import Any

from rendscope_app.model.selection import Pick

SOURCE, HYPERGRAPH, FRAGMENTS, BLOCK, DETECTIONS = "source", "hypergraph", "fragments", "block", "detections"
EVERY_STAGE = SOURCE, HYPERGRAPH, FRAGMENTS, BLOCK, DETECTIONS


@dataclass(frozen=True, eq=False)
class LayerSpec:
    """One layer of a page. The page decides which arguments its functions get."""

    name: str
    title: str  # in the Show menu; a layer with none cannot be switched off
    stages: Collection[str]  # at which it shows by itself; `BLOCK` stands for every block
    draw: Callable[..., Any]
    pick: Callable[..., Pick | None] | None = None
    legend: Callable[..., str] | None = None  # rich text
    key: Callable[..., Hashable] = lambda _: None  # what was drawn is kept while this stays the same
    without_results: bool = False  # the layers of the source stage need none either

    @property
    def needs_results(self) -> bool:
        return not self.without_results and SOURCE not in self.stages


def stage_names(blocks: int) -> list[str]:
    return [SOURCE, HYPERGRAPH, FRAGMENTS, *(f"{BLOCK}{n}" for n in range(1, blocks + 1)), DETECTIONS]


def family_of(stage: str) -> str:
    return stage.rstrip("0123456789")


def title_of(stage: str) -> str:
    return stage.replace(BLOCK, "network block ").capitalize()


def feature_stage(stage: str, blocks: int) -> int:
    """Which of the network's features go with a stage: 0 is the input to block 1."""
    return min(blocks, max(0, stage_names(blocks).index(stage) - 2))
