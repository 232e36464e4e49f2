import json
import struct
import sys
from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest
import trimesh

from rendscope import FormatError, LimitError
from rendscope.readers.meshes import read_mesh

CASES = Path(__file__).parents[1] / "cases"
FAULTS = CASES / "faults" / "meshes"
CHANNEL = np.array([[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]], float)  # area 7
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "<f4")


def surface(path):
    """In the file's own units."""
    mesh = read_mesh(path)
    vertices = mesh.vertices * np.ptp(mesh.bounds, axis=0).max() + mesh.bounds.mean(0)
    return trimesh.Trimesh(vertices, mesh.faces, process=False)


def words(rows, start=""):
    return "".join(start + " ".join(map(str, row)) + "\n" for row in rows)


def ply(form, vertices, faces, element="face"):
    head = f"ply\nformat {form} 1.0\nelement vertex {len(vertices)}\n" + words("xyz", "property float ")
    head += f"element {element} {len(faces)}\nproperty uchar flags\nproperty list uchar int vertex_indices\n"
    head += "property float quality\nend_header\n"
    rows = [[7, len(face), *face, 0.5] for face in faces]
    if form == "ascii":
        return (head + words(vertices) + words(rows)).encode()
    order = "<" if "little" in form else ">"
    body = b"".join(struct.pack(f"{order}BB{row[1]}if", *row) for row in rows)
    return head.encode() + np.array(vertices, f"{order}f4").tobytes() + body


WRITERS = {
    "a.obj": lambda v, f: (words(v, "v ") + words([[n + 1 for n in face] for face in f], "f ")).encode(),
    "a.off": lambda v, f: (
        f"COFF{len(v)} {len(f)} 0\n" + words(v) + words([[len(face), *face, 255, 0, 0] for face in f])
    ).encode(),
    "text.ply": lambda v, f: ply("ascii", v, f),
    "little.ply": lambda v, f: ply("binary_little_endian", v, f),
    "big.ply": lambda v, f: ply("binary_big_endian", v, f),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("start", range(0, 8, 3))
def test_a_prism_on_a_concave_polygon_keeps_its_area_and_volume(tmp_path, name, start):
    ring = np.roll(CHANNEL, start, 0)
    vertices = [[z, x, y] for z in (0, 1) for x, y in ring]
    faces = [[n, (n + 1) % 8, 8 + (n + 1) % 8, 8 + n] for n in range(8)] + [range(7, -1, -1), range(8, 16)]
    (tmp_path / name).write_bytes(WRITERS[name](vertices, faces))
    assert surface(tmp_path / name).area == pytest.approx(30)
    assert surface(tmp_path / name).volume == pytest.approx(7)


@pytest.mark.parametrize("name", WRITERS)
def test_a_dart_is_split_along_its_inner_diagonal(tmp_path, name):
    (tmp_path / name).write_bytes(WRITERS[name]([[0, 0, 0], [2, 1, 0], [4, 0, 0], [2, 3, 0]], [range(4)]))
    assert surface(tmp_path / name).area == pytest.approx(4)


def test_a_polygon_with_a_bridge_to_its_hole_leaves_the_hole_open(tmp_path):
    square = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
    (tmp_path / "a.obj").write_bytes(
        WRITERS["a.obj"]([*2 * square, *square], [[0, 1, 2, 3, 0, 4, 7, 6, 5, 4]])
    )
    assert surface(tmp_path / "a.obj").area == pytest.approx(12)


@pytest.mark.parametrize(
    ("name", "count"), [("quads.ply", 6), ("pentagon.off", 8), ("fan.gltf", 2), ("concave.obj", 28)]
)
def test_polygons_and_fans_become_triangles(name, count):
    assert len(read_mesh(FAULTS / name).faces) == count


def test_a_negative_index_counts_back_from_its_own_line():
    assert read_mesh(FAULTS / "relative.obj").bounds[:, 0] == pytest.approx([-0.5, 5.5])


def test_an_obj_may_mix_forms_continue_lines_and_use_decimal_commas(tmp_path):
    text = (
        "# from C:\\cad\\\nv 0 0 0 1\nv 1,5 0 0 # end\nv 0 2 0 1 0 0\nvt 0 0\nf 1/1 -2//1 \\\n 3/1/1\nl 1 2\n"
    )
    (tmp_path / "a.obj").write_text(text)
    assert surface(tmp_path / "a.obj").area == pytest.approx(1.5)
    assert read_mesh(tmp_path / "a.obj").skipped == {"line or point on no face": 1}


@pytest.mark.filterwarnings("ignore::rendscope.omissions.OmissionWarning")
def test_an_obj_that_is_cut_short_never_passes_for_the_whole(tmp_path):
    ball = trimesh.creation.icosphere(1)
    data, refused = WRITERS["a.obj"](ball.vertices, ball.faces), 0
    for end in (ends := range(data.index(b"f "), len(data) - 1)):
        (tmp_path / "a.obj").write_bytes(data[:end])
        try:
            skipped = read_mesh(tmp_path / "a.obj").skipped
        except FormatError as error:
            assert "cut short" in str(error)
            refused += 1
        else:
            # Cut between two lines, with every vertex in use, it is a well-formed open surface.
            assert "cut short" in "".join(skipped) or data[:end].endswith(b"\n")
    assert refused > 0.75 * len(ends)


def test_a_closed_obj_needs_no_last_line_break(tmp_path):
    box = trimesh.creation.box()
    (tmp_path / "a.obj").write_bytes(WRITERS["a.obj"](box.vertices, box.faces).strip())
    assert read_mesh(tmp_path / "a.obj").skipped == {}


def test_an_obj_with_fewer_faces_than_its_header_notes_is_refused(tmp_path):
    box = trimesh.creation.box()
    (tmp_path / "a.obj").write_bytes(b"# Faces: 12\n" + WRITERS["a.obj"](box.vertices, box.faces[:11]))
    with pytest.raises(FormatError, match="cut short"):
        read_mesh(tmp_path / "a.obj")


def test_a_ply_may_hold_strips(tmp_path):
    vertices = [[x, y, 0] for x in range(5) for y in (1, 0)]
    (tmp_path / "a.ply").write_bytes(ply("ascii", vertices, [[0, 1, 2, 3, -1, 6, 7, 8, 9]], "tristrips"))
    assert surface(tmp_path / "a.ply").face_normals.tolist() == [[0, 0, 1]] * 4


@pytest.mark.parametrize(
    "change",
    [
        lambda data: b"solid " + data[6:],
        lambda data: data + bytes(100),
        lambda data: data + b"\r\n",
        lambda data: data[:80] + bytes(4) + data[84:],
    ],
)
def test_a_binary_stl_reads_however_it_was_written(tmp_path, change):
    (tmp_path / "a.stl").write_bytes(change(trimesh.creation.box().export(file_type="stl")))
    assert len(read_mesh(tmp_path / "a.stl").faces) == 12


def test_a_text_stl_holds_all_its_solids_or_is_refused(tmp_path):
    text = trimesh.creation.box().export(file_type="stl_ascii")
    (tmp_path / "a.stl").write_text(text + "\n" + text.upper())
    assert len(read_mesh(tmp_path / "a.stl").faces) == 24
    (tmp_path / "a.stl").write_text(text + "\n" + text[: len(text) // 2])
    with pytest.raises(FormatError, match="cut short"):
        read_mesh(tmp_path / "a.stl")


@pytest.mark.parametrize("path", sorted((CASES / "meshes").iterdir()), ids=lambda path: path.name)
def test_plain_files_read_as_trimesh_reads_them(path):
    assert surface(path).triangles == pytest.approx(
        trimesh.load_mesh(path, process=False).triangles, abs=1e-6
    )


@pytest.mark.parametrize("name", ["quantized.glb", "draco.glb"])
def test_a_compressed_glb_has_its_true_size(name):
    if name == "draco.glb":
        pytest.importorskip("DracoPy")
    assert read_mesh(FAULTS / name).bounds.ravel() == pytest.approx([0, 0, 0, 86, 52, 14], abs=0.02)


def test_without_the_decoder_the_refusal_names_draco(monkeypatch):
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(FormatError, match="Draco"):
        read_mesh(FAULTS / "draco.glb")


@pytest.fixture
def gltf(tmp_path):
    """Writes a file whose first array is the vertices of its one mesh. Each array is an accessor."""

    def write(*arrays, primitive=(), accessor=(), **more):
        codes, types = {"f": 5126, "B": 5121}, {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
        content = {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": "data:;base64," + b64encode(each.tobytes()).decode()} for each in arrays],
            "bufferViews": [{"buffer": n, "byteLength": each.nbytes} for n, each in enumerate(arrays)],
            "accessors": [
                {
                    "bufferView": n,
                    "componentType": codes[each.dtype.char],
                    "count": len(each),
                    "type": types[each.shape[1]],
                }
                for n, each in enumerate(arrays)
            ],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **dict(primitive)}]}],
            **more,
        }
        content["accessors"][0].update(accessor)
        (tmp_path / "a.gltf").write_text(json.dumps(content))
        return tmp_path / "a.gltf"

    return write


def test_a_sparse_accessor_moves_its_vertices(gltf):
    sparse = {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 2}}
    path = gltf(TRIANGLE, np.uint8([[1]]), np.float32([[5, 0, 0]]), accessor={"sparse": sparse})
    assert read_mesh(path).bounds[1].tolist() == [5, 1, 0]


def test_instances_are_placed_within_their_node(gltf):
    node = {
        "mesh": 0,
        "scale": [2, 2, 2],
        "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}},
    }
    path = gltf(TRIANGLE, np.float32([[0, 0, 0], [3, 0, 0]]), nodes=[node])
    assert read_mesh(path).bounds.tolist() == [[0, 0, 0], [8, 2, 0]]


def test_too_many_instances_are_refused_before_they_are_placed(gltf):
    node = {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}}}
    with pytest.raises(LimitError, match="triangles"):
        read_mesh(gltf(np.tile(TRIANGLE, (5000, 1)), np.zeros((5000, 3), "f4"), nodes=[node]))


def test_a_mirrored_child_node_still_faces_out(gltf):
    quarter_turn = [0, 0, 0.5**0.5, 0.5**0.5]
    path = gltf(
        TRIANGLE, nodes=[{"mesh": 0, "scale": [-2, 1, 1]}, {"children": [0], "rotation": quarter_turn}]
    )
    assert surface(path).bounds.ravel() == pytest.approx([-1, -2, 0, 0, 0, 0])
    assert surface(path).face_normals[0] == pytest.approx([0, 0, 1])


def test_only_the_default_scene_is_read(gltf):
    nodes, scenes = [{"mesh": 0}, {"mesh": 0, "translation": [7, 0, 0]}], [{"nodes": [0]}, {"nodes": [1]}]
    mesh = read_mesh(gltf(TRIANGLE, nodes=nodes, scenes=scenes, scene=1))
    assert mesh.bounds[:, 0].tolist() == [7, 8]
    assert mesh.skipped == {"scene besides the one that is shown": 1}


def test_morph_targets_have_their_default_weights(gltf):
    path = gltf(
        TRIANGLE,
        4 * TRIANGLE,
        primitive={"targets": [{"POSITION": 1}]},
        nodes=[{"mesh": 0, "weights": [0.5]}],
    )
    assert read_mesh(path).bounds[1].tolist() == [3, 3, 0]


def test_a_skinned_mesh_follows_its_joints_and_not_its_node(gltf):
    path = gltf(
        TRIANGLE,
        np.zeros((3, 4), np.uint8),
        np.float32([[1, 0, 0, 0]] * 3),
        primitive={"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}},
        nodes=[{"mesh": 0, "skin": 0, "scale": [100, 100, 100]}, {"translation": [0, 0, 2]}],
        skins=[{"joints": [1]}],
    )
    assert read_mesh(path).bounds.tolist() == [[0, 0, 2], [1, 1, 2]]


def test_a_required_extension_is_named_unless_it_is_only_for_looks(gltf):
    assert len(read_mesh(gltf(TRIANGLE, extensionsRequired=["KHR_texture_basisu"])).faces) == 1
    with pytest.raises(FormatError, match="EXT_meshopt_compression"):
        read_mesh(gltf(TRIANGLE, extensionsRequired=["EXT_meshopt_compression"]))
