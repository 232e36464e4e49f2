"""Everything that is worked out from a part before a network sees it."""

from dataclasses import dataclass

from rendscope.geometry.part import Part
from rendscope.hypergraph.solid.fragments import SolidFragments, rasterize_solid
from rendscope.hypergraph.solid.graph import SolidGraph, build_solid_graph
from rendscope.hypergraph.solid.links import Links, find_surface_links
from rendscope.progress import Progress, silent


@dataclass(frozen=True)
class Prepared:
    graph: SolidGraph
    fragments: SolidFragments
    links: Links


def prepare_part(part: Part, progress: Progress = silent) -> Prepared:
    progress("Building the hypergraph", 0)
    graph = build_solid_graph(part)
    progress("Rasterizing", 0.1)
    return Prepared(graph, rasterize_solid(graph), find_surface_links(graph))
