"""The triangles of a glTF or GLB file's scene, where a viewer shows them before any animation."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.readers.mesh_formats.gltf_data import DRACO, INSTANCING, Gltf
from rendscope.readers.mesh_formats.polygons import NOT_FACES, as_indices, strip

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_AT_REST = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}

_Json = dict[str, Any]


def read_gltf(path: Path, skipped: Counter[str]) -> tuple[ndarray, ndarray]:
    gltf = Gltf(path)
    meshes, scenes = gltf.json.get("meshes", []), gltf.json.get("scenes", [])
    nodes = gltf.json.get("nodes") or [{"mesh": number} for number in range(len(meshes))]
    places = dict(_placed(nodes, _roots(nodes)))
    shown = scenes[gltf.json.get("scene", 0)].get("nodes", []) if scenes else _roots(nodes)
    skipped["scene besides the one that is shown"] += len(scenes[1:])
    uses = [
        (nodes[number], primitive, places[number] @ _instances(gltf, nodes[number]))
        for number in _visible(nodes, shown, skipped)
        if "mesh" in nodes[number]
        for primitive in meshes[nodes[number]["mesh"]]["primitives"]
    ]
    # Counted before they are placed, as a small file can place one mesh thousands of times.
    limits.check(
        sum(_size(gltf, each) * len(moves) for _, each, moves in uses), limits.TRIANGLES, "triangles"
    )

    vertices, triangles, first = [np.zeros((0, 3))], [np.zeros((0, 3), np.int64)], 0
    for node, primitive, moves in uses:
        if not _size(gltf, primitive):
            skipped[NOT_FACES] += 1
            continue
        points, faces = _shape(
            gltf, primitive, node.get("weights") or meshes[node["mesh"]].get("weights", [])
        )
        if (
            "skin" in node
            and "JOINTS_0" in primitive["attributes"]
            and DRACO not in primitive.get("extensions", {})
        ):
            points, moves = (
                _skinned(gltf, points, primitive, gltf.json["skins"][node["skin"]], places),
                np.eye(4)[None],
            )
        used, corners = np.unique(faces, return_inverse=True)
        for move in moves:
            vertices.append(points[used] @ move[:3, :3].T + move[:3, 3])
            triangles.append(first + corners.reshape(-1, 3)[:, :: -1 if np.linalg.det(move) < 0 else 1])
            first += len(used)
    return np.vstack(vertices), np.vstack(triangles)


def _roots(nodes: list[_Json]) -> list[int]:
    children = [child for node in nodes for child in node.get("children", [])]
    if len(set(children)) < len(children):
        raise ValueError("a node has two parents")
    return sorted(set(range(len(nodes))) - set(children))


def _placed(nodes: list[_Json], roots: list[int]) -> Iterator[tuple[int, ndarray]]:
    """Each node, and the matrix (4, 4) that takes its coordinates to the scene's."""
    waiting = [(number, np.eye(4)) for number in roots]
    while waiting:
        number, above = waiting.pop()
        if number < 0:
            raise ValueError(number)
        node = nodes[number]
        if "matrix" in node:
            place = above @ np.array(node["matrix"], float).reshape(4, 4).T
        else:
            place = (
                above
                @ _matrices(**{key: np.array([node.get(key, rest)]) for key, rest in _AT_REST.items()})[0]
            )
        yield number, place
        waiting += [(child, place) for child in node.get("children", [])]


def _visible(nodes: list[_Json], roots: list[int], skipped: Counter[str]) -> list[int]:
    found, waiting = dict[int, None](), list(reversed(roots))
    while waiting:
        node = nodes[number := waiting.pop()]
        if not node.get("extensions", {}).get("KHR_node_visibility", {}).get("visible", True):
            skipped["hidden node"] += 1
        elif number not in found:
            found[number] = None
            waiting += reversed(node.get("children", []))
    return list(found)


def _matrices(translation: ndarray, rotation: ndarray, scale: ndarray) -> ndarray:
    """(N, 4, 4), from N rows of each, or one."""
    from scipy.spatial.transform import Rotation

    matrices = np.tile(np.eye(4), (max(len(translation), len(rotation), len(scale)), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(rotation).as_matrix() * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices


def _instances(gltf: Gltf, node: _Json) -> ndarray:
    """(N, 4, 4): where a node puts the copies of its mesh."""
    if not (given := node.get("extensions", {}).get(INSTANCING, {}).get("attributes")):
        return np.eye(4)[None]
    return _matrices(
        **{
            key: gltf.array(given[key.upper()]) if key.upper() in given else np.array([rest])
            for key, rest in _AT_REST.items()
        }
    )


def _size(gltf: Gltf, primitive: _Json) -> int:
    """How many triangles a primitive declares."""
    mode, attributes = primitive.get("mode", _TRIANGLES), primitive["attributes"]
    if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in attributes:
        return 0
    corners = gltf.json["accessors"][primitive.get("indices", attributes["POSITION"])]["count"]
    return max(0, corners // 3 if mode == _TRIANGLES else corners - 2)


def _shape(gltf: Gltf, primitive: _Json, weights: list[float]) -> tuple[ndarray, ndarray]:
    """Its vertices, with its morph targets at these weights, and its triangles."""
    position, mode = primitive["attributes"]["POSITION"], primitive.get("mode", _TRIANGLES)
    if DRACO in primitive.get("extensions", {}) and "bufferView" not in gltf.json["accessors"][position]:
        (points, corners), mode = gltf.draco(primitive), _TRIANGLES
    else:
        points = gltf.array(position)
        corners = gltf.array(primitive["indices"]) if "indices" in primitive else np.arange(len(points))
    points, corners = points.astype(float), as_indices(corners.ravel(), len(points))
    for weight, target in zip(weights, primitive.get("targets", [])):
        if weight and "POSITION" in target:
            points += weight * gltf.array(target["POSITION"])
    if mode == _FAN:
        return points, np.column_stack([np.full(len(corners) - 2, corners[0]), corners[1:-1], corners[2:]])
    return points, strip(corners) if mode == _STRIP else corners.reshape(-1, 3)


def _skinned(
    gltf: Gltf, points: ndarray, primitive: _Json, skin: _Json, places: dict[int, ndarray]
) -> ndarray:
    """A skinned mesh is placed by its joints, and not by its own node."""
    joints, attributes = np.array([places[joint] for joint in skin["joints"]]), primitive["attributes"]
    if "inverseBindMatrices" in skin:
        joints = joints @ gltf.array(skin["inverseBindMatrices"])[: len(joints)].reshape(-1, 4, 4).mT
    placed = np.zeros_like(points)
    for name in (name for name in attributes if name.startswith("JOINTS_")):
        weights = gltf.array(attributes[name.replace("JOINTS", "WEIGHTS")])
        for joint, weight in zip(gltf.array(attributes[name]).T, weights.T):
            placed += weight[:, None] * (
                np.einsum("nij,nj->ni", joints[joint, :3, :3], points) + joints[joint, :3, 3]
            )
    return placed
