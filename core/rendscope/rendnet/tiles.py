"""How much of a large graph is worked on at once. The size never changes a result."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch

# Values in one intermediate tensor: on a CPU few enough to stay in its cache, on a GPU enough to fill it.
_VALUES = {"cpu": 1 << 19, "cuda": 1 << 26}
_shrunk_by = ContextVar("shrunk_by", default=1)


def tile_values(device: torch.device) -> int:
    return _VALUES[device.type] // _shrunk_by.get()


@contextmanager
def smaller_tiles(factor: int) -> Iterator[None]:
    token = _shrunk_by.set(factor)
    try:
        yield
    finally:
        _shrunk_by.reset(token)
