"""A glTF or GLB file's JSON, and the arrays that it names."""

import json
import struct
from base64 import b64decode
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy import ndarray

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.readers.files import inside

DRACO, INSTANCING = "KHR_draco_mesh_compression", "EXT_mesh_gpu_instancing"
_UNDERSTOOD = (DRACO, INSTANCING, "KHR_mesh_quantization", "KHR_node_visibility")
# An extension with one of these in its name changes only how a shape looks.
_APPEARANCE = ("material", "texture", "light", "technique", "animation", "xmp")
_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Gltf:
    def __init__(self, path: Path) -> None:
        self._folder, data = path.parent, path.read_bytes()
        self._buffers: dict[int, bytes] = {}
        if data.startswith(b"glTF"):
            version, length, text_length = struct.unpack_from("<3I", data, 4)
            if length > len(data):
                raise FormatError("the file is cut short")
            data, self._chunk = data[20 : 20 + text_length].rstrip(b"\0"), data[28 + text_length :]
        else:
            version, self._chunk = 2, b""
        self.json: dict[str, Any] = json.loads(data)
        if version == 1 or str(self.json.get("asset", {}).get("version")).startswith("1"):
            raise FormatError("this is glTF 1; save it as glTF 2")
        for name in self.json.get("extensionsRequired", []):
            if name not in _UNDERSTOOD and not any(word in name.lower() for word in _APPEARANCE):
                raise FormatError(f"it needs the glTF extension {name}; save it without that")

    def array(self, number: int) -> ndarray:
        """(N, width): an accessor's values."""
        accessor = self.json["accessors"][number]
        kind, count, width = accessor["componentType"], accessor["count"], _WIDTHS[accessor["type"]]
        limits.check(count, 3 * limits.TRIANGLES, "corners of triangles")
        if "bufferView" in accessor:
            values = self._rows(accessor, kind, count, width)
        else:
            values = np.zeros((count, width), _TYPES[kind])
        if sparse := accessor.get("sparse"):
            rows = self._rows(sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1)
            values[rows.ravel()] = self._rows(sparse["values"], kind, sparse["count"], width)
        return _scaled(values, accessor)

    def draco(self, primitive: dict[str, Any]) -> tuple[ndarray, ndarray]:
        """A compressed primitive's vertices and triangles."""
        try:
            import DracoPy
        except ImportError as error:
            raise FormatError("it is compressed with Draco; pip install DracoPy to open it") from error
        mesh = DracoPy.decode(bytes(self._view(primitive["extensions"][DRACO]["bufferView"])))
        accessor = self.json["accessors"][primitive["attributes"]["POSITION"]]
        return _scaled(mesh.points, accessor), mesh.faces

    def _rows(self, place: dict[str, Any], kind: int, count: int, width: int) -> ndarray:
        dtype, view = np.dtype(_TYPES[kind]), place["bufferView"]
        strides = self.json["bufferViews"][view].get("byteStride") or width * dtype.itemsize, dtype.itemsize
        if not (data := self._view(view)):  # NumPy checks the bounds of any other buffer
            raise ValueError("an empty view")
        return np.ndarray((count, width), dtype, data, place.get("byteOffset", 0), strides).copy()

    def _view(self, number: int) -> memoryview:
        view = self.json["bufferViews"][number]
        if (buffer := view["buffer"]) not in self._buffers:
            self._buffers[buffer] = self._loaded(self.json["buffers"][buffer].get("uri"))
        start = view.get("byteOffset", 0)
        if (
            len(data := memoryview(self._buffers[buffer])[start : start + view["byteLength"]])
            != view["byteLength"]
        ):
            raise FormatError("one of its buffers is cut short")
        return data

    def _loaded(self, uri: str | None) -> bytes:
        """The bytes at a URI, which is looked for only in the file's own folder."""
        if uri is None:
            return self._chunk
        if uri.startswith("data:"):
            return b64decode(uri.partition(",")[2])
        side = inside(self._folder, unquote(uri).replace("\\", "/"))
        if not side or not side.is_file():
            raise FormatError(f"it needs {unquote(uri)}, which is not in its folder")
        limits.check(side.stat().st_size, limits.FILE_BYTES, "bytes in a file")
        return side.read_bytes()


def _scaled(values: ndarray, accessor: dict[str, Any]) -> ndarray:
    if not accessor.get("normalized"):
        return values
    return np.maximum(values / np.iinfo(_TYPES[accessor["componentType"]]).max, -1)
