"""Where the public data sets are."""

import os
from os import PathLike
from pathlib import Path

from rendscope.errors import RendscopeError

Data = str | PathLike[str] | None


def data_folder(data: Data, *sets: str) -> Path:
    """`data`, or else `RENDSCOPE_DATA`. It must hold a folder for each of the `sets`."""
    root = data or os.environ.get("RENDSCOPE_DATA")
    if not root:
        raise RendscopeError("say where the data is, with --data or RENDSCOPE_DATA")
    if missing := [name for name in sets if not Path(root, name).is_dir()]:
        raise RendscopeError(f"the data folder {root} lacks {', '.join(missing)}")
    return Path(root)
