import numpy as np
import pytest
import shapely

import rendscope
from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.hypergraph.spatial import near_pairs
from rendscope.training.drawings.exporters import flattened

SQUARE = '<rect width="100" height="100"/>'
QUARTER = "M100 0A100 100 0 0 1 0 100"


@pytest.fixture
def graph(svg):
    return lambda body: rendscope.build_hypergraph(rendscope.read(svg(body)).curves)


def counts(graph):
    return len(graph.nodes), len(graph.edges), len(graph.hyperedges)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", (0, 0, 0)),
        ('<line x2="1"/>', (2, 1, 0)),
        (SQUARE + '<path d="M0 0L100 100M0 100L100 0"/>', (5, 8, 4)),
        ('<circle r="5"/>', (4, 4, 1)),
        (f'<path d="{QUARTER}"/>', (4, 3, 0)),
        ('<path d="M0 0H100M50 0V40"/>', (4, 3, 0)),
        ('<polygon points="3,0 7,0 10,3 10,7 7,10 3,10 0,7 0,3"/>', (8, 8, 1)),
        ('<path d="M0 0H1000M0 12H1000"/>', (4, 2, 0)),
    ],
)
def test_nodes_edges_and_regions_of_simple_shapes(graph, body, expected):
    assert counts(graph(body)) == expected


@pytest.mark.parametrize(
    "body",
    [
        '<path d="M0 0H20H35H80H100V100H0V50Z"/>',
        '<path d="M0 0H100M100 100V0M0 100H100M0 0V100"/>',
        SQUARE * 2,
        '<path d="M0 0H70M40 0H100V100H0V0"/>',
        '<path d="M.7 0H100.9M100 0V99.2M100 100H0V.4"/>',
    ],
    ids=["split", "exploded", "doubled", "overlapping", "ends that miss"],
)
def test_a_square_is_a_square_however_it_is_written(graph, body):
    built = graph(body)
    assert counts(built) == (4, 4, 1)
    assert built.edges.length == pytest.approx(100, abs=1.5)


@pytest.mark.parametrize("chords", [4, 8, 30, 400])
def test_chords_and_beziers_give_the_graph_of_their_arc(svg, graph, chords):
    door = rendscope.read(svg(f'<path d="{QUARTER}V0"/>')).curves
    exact = rendscope.build_hypergraph(door)
    bezier = graph('<path d="M100 0C100 55.228 55.228 100 0 100V0"/>')
    for other in (rendscope.build_hypergraph(flattened(door, np.array([chords, 1]))[0]), bezier):
        assert counts(other) == counts(exact) == (5, 4, 0)
        assert sorted(other.edges.curved) == [False, True, True, True]
        assert np.linalg.norm(other.nodes[:, None] - exact.nodes, axis=2).min(1).max() < 0.3


def test_an_island_belongs_to_the_region_around_it(graph):
    surfaces = graph(SQUARE + '<circle cx="50" cy="50" r="30"/><path d="M45 50H55"/>').hyperedges
    assert sorted(len(set(surfaces.node[surfaces.surface == n])) for n in range(2)) == [6, 8]


def test_regions_are_those_that_shapely_finds():
    ends = np.random.default_rng(0).integers(0, 12, (2, 60)) * 1.0
    start = np.column_stack([ends[0], ends[1]])
    end = start + np.where(np.arange(60)[:, None] % 2, [5, 0], [0, 5])
    faces = shapely.polygonize(
        shapely.get_parts(shapely.union_all(shapely.linestrings(np.stack([start, end], 1))))
    )
    turned = Curves.lines(start, end).transformed(similarity(1e3 * np.exp(0.7j), 5e8))
    assert len(rendscope.build_hypergraph(turned).hyperedges) == len(faces.geoms) > 10


def test_every_edge_leads_back_to_its_curves(graph):
    built = graph('<path d="M0 0H30"/><path d="M30 0H100"/><path d="M50 -20V20"/>')
    assert sorted(map(tuple, built.edges.cover.toarray().round(6))) == [
        (0, 0, 20),
        (0, 0, 20),
        (0, 50, 0),
        (30, 20, 0),
    ]


def test_index_misses_no_near_pair():
    rng = np.random.default_rng(1)
    start = rng.random(300) + 1j * rng.random(300)
    end = start + rng.normal(0, 0.1, 300) + 1j * rng.normal(0, 0.1, 300)
    lines = shapely.linestrings(np.stack([np.column_stack([z.real, z.imag]) for z in (start, end)], 1))
    true = {(a, b) for a, b in np.argwhere(shapely.dwithin(lines[:, None], lines, 0.01)) if a < b}
    found = [tuple(sorted(pair)) for pair in near_pairs(start, end, np.full(300, 0.01))]
    assert true <= set(found) and len(found) == len(set(found)) < 3 * len(true)


def test_to_dgl(graph):
    pytest.importorskip("dgl")
    built = graph(SQUARE + '<path d="M50 0V100"/>')
    converted = built.to_dgl()
    assert [converted.num_nodes(kind) for kind in ("node", "surface")] == [6, 2]
    assert [converted.num_edges(kind) for kind in ("curve", "on", "holds")] == [14, 8, 8]
    start, end = (built.nodes[ends] for ends in converted.edges(etype="curve"))
    features = converted.edges["curve"].data
    assert (features["start_direction"] * features["length"][:, None]).numpy() == pytest.approx(end - start)


@pytest.mark.parametrize(("squares", "regions"), [(3, 4), (60, 60)])
def test_a_frame_around_a_drawing_is_no_region_but_a_symbols_outline_is(graph, squares, regions):
    inside = "".join(f'<rect x="{20 * n}" width="10" height="10"/>' for n in range(squares))
    assert len(graph(f'<rect x="-50" y="-50" width="1400" height="200"/>{inside}').hyperedges) == regions
