"""STEP, IGES and BREP parts."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from rendscope.errors import FormatError
from rendscope.geometry.part import Part
from rendscope.kernel.process import call
from rendscope.kernel.step_text import may_link
from rendscope.omissions import omissions_among, report_omissions
from rendscope.progress import Progress, silent
from rendscope.readers.files import HEAD_BYTES, as_plain_text, foreign_content
from rendscope.readers.unpacking import unpacked

# The content decides, since parts are often saved under another format's name.
_FORMS = {
    "STEP": rb"(?s)\s*(/\*.*?\*/\s*)*+ISO-10303-21",
    "IGES": rb".{72}[SG][ 0]{6}1",
    "BREP": rb"(?s).{0,200}CASCADE Topology V",
}


def form_of(path: Path) -> str:
    head = unpacked(path, HEAD_BYTES)
    if form := next((form for form, start in _FORMS.items() if re.match(start, as_plain_text(head))), None):
        return form
    raise FormatError(foreign_content(head, "", "part") or "not a STEP, IGES or BREP part")


def is_assembly(path: str | PathLike[str]) -> bool:
    """Whether a STEP file may take parts from other files."""
    return may_link(as_plain_text(unpacked(Path(path))))


def read_part(source: str | PathLike[str], progress: Progress = silent) -> Part:
    """Read a part or an assembly.

    Args:
        source: A STEP, IGES or BREP file.
        progress: Is told each step's name and finished share, and may raise to cancel.

    Raises:
        OSError: The file cannot be opened.
        RendscopeError: It is damaged, of another type or past a limit.
    """
    path = Path(source).absolute()
    part = replace(call("rendscope.kernel.reading.read", path, form_of(path), progress=progress), path=path)
    report_omissions(omissions_among(source, part.skipped))
    return part


def part_facts(path: Path, progress: Progress = silent) -> dict[str, Any]:
    return call("rendscope.kernel.reading.facts", path.absolute(), form_of(path), progress=progress)
