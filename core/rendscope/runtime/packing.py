"""Results as JSON and raw arrays, and back. Unlike a pickle, nothing read here can run."""

import json
import zlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any, BinaryIO

import numpy as np
from numpy import ndarray

_PLAIN = frozenset((str, int, float, bool, type(None)))
_ALIGNMENT = 16


def as_json(value: Any, keep: Callable[[ndarray], Any] = lambda array: array.ravel().tolist()) -> Any:
    """Whatever JSON lacks becomes `{kind: parts}`. `keep` gives what stands for an array's numbers."""

    def pack(value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is list:
            return value if _PLAIN.issuperset(map(type, value)) else list(map(pack, value))
        if kind is ndarray and not value.dtype.hasobject:
            return {"array": [value.dtype.str, value.shape, keep(value)]}
        if isinstance(value, np.generic):
            return pack(value.item())
        if kind in (tuple, frozenset):
            return {kind.__name__: pack(list(value))}
        if isinstance(value, dict):
            return {"dict": [pack(list(value)), pack(list(value.values()))]}
        if kind is complex:
            return {"complex": [value.real, value.imag]}
        if kind is bytes:
            return {"bytes": [pack(np.frombuffer(value, np.uint8))]}
        if isinstance(value, PurePath):
            return {"path": [str(value)]}
        if kind.__name__ == "csr_array":
            return {"sparse": pack([value.data, value.indices, value.indptr, *value.shape])}
        name = f"{kind.__module__}.{kind.__name__}"
        return {name: pack([getattr(value, each) for each in _record(name)[1]])}

    return pack(value)


@cache
def _record(name: str) -> tuple[type, tuple[str, ...]]:
    """One of the library's own dataclasses or named tuples, and its fields."""
    module, _, own = name.rpartition(".")
    kind: Any = getattr(import_module(module), own) if module.startswith("rendscope.") else None
    if not isinstance(kind, type) or kind.__module__ != module:
        raise TypeError(f"{name} is not one of Rendscope's records")
    return kind, tuple(each.name for each in fields(kind)) if is_dataclass(kind) else kind._fields  # type: ignore[attr-defined]


def _sparse(data: ndarray, indices: ndarray, starts: ndarray, *shape: int) -> Any:
    from scipy.sparse import csr_array

    return csr_array((data, indices, starts), shape=shape)


def from_json(text: str | bytes, numbers: Callable[[Any, np.dtype], ndarray] = np.array) -> Any:
    makers: dict[str, Callable[..., Any]] = {
        "array": lambda dtype, shape, kept: numbers(kept, np.dtype(dtype)).reshape(shape),
        "tuple": lambda *items: items,
        "frozenset": lambda *items: frozenset(items),
        "dict": lambda keys, values: dict(zip(keys, values)),
        "complex": complex,
        "bytes": ndarray.tobytes,
        "path": Path,
        "sparse": _sparse,
    }

    def unpack(packed: dict[str, list[Any]]) -> Any:
        ((kind, parts),) = packed.items()
        return (makers.get(kind) or _record(kind)[0])(*parts)

    return json.loads(text, object_hook=unpack)


def dump(value: Any, file: BinaryIO) -> None:
    """The arrays, the JSON, where the JSON starts, and a checksum of it all."""
    end = checksum = 0

    def write(data: Any) -> None:
        nonlocal end, checksum
        end, checksum = end + file.write(data), zlib.crc32(data, checksum)

    def keep(array: ndarray) -> list[int]:
        write(bytes(-end % _ALIGNMENT))
        write(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        return [end - array.nbytes, end]

    text = json.dumps(as_json(value, keep))
    write(text.encode() + end.to_bytes(8))
    file.write(checksum.to_bytes(4))


def load(path: Path) -> Any:
    data = np.fromfile(path, np.uint8)
    if len(data) < 12 or zlib.crc32(data[:-4].data) != int.from_bytes(data[-4:].data):
        raise ValueError("the checksum is wrong")
    text = data[int.from_bytes(data[-12:-4].data) : -12].tobytes()
    return from_json(text, lambda span, dtype: data[slice(*span)].view(dtype))
