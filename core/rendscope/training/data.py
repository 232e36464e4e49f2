"""Where the public data sets are."""

import os
from pathlib import Path

from rendscope.errors import RendscopeError


def data_folder(data: Path | None) -> Path:
    root = data or os.environ.get("RENDSCOPE_DATA")
    if not root:
        raise RendscopeError("say where the data is, with --data or RENDSCOPE_DATA")
    return Path(root)
