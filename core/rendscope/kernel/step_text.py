"""A STEP file as text, and the names of other files in it. Nothing here needs the kernel."""

import re
from pathlib import Path

from rendscope.errors import FormatError
from rendscope.readers.files import as_plain_text
from rendscope.readers.unpacking import unpacked

_STEP_NAME = rb"(?i)\.(?:ste?pz?|p21)\s*'"
# A comment may hold an apostrophe, and a text the start of a comment.
_COMMENT_OR_TEXT = re.compile(rb"/\*.*?(?:\*/|$)|'(?:[^']|'')*+'?")
_ESCAPE = re.compile(r"''|\\\\|\\X\\([0-9A-F]{2})|\\S\\(.)|\\X([24])\\((?:[0-9A-F]{4})*)\\X0\\")


def contents(path: Path) -> bytes:
    data = as_plain_text(unpacked(path))
    if b"END-ISO-10303-21" not in data:
        raise FormatError(f"the STEP file {path.name} is cut short")
    return data.replace(b"\t", b" ")  # the kernel drops an entity that has a line indented by a tab


def may_link(data: bytes) -> bool:
    """Whether it may take parts from other files. Line breaks mean nothing in STEP, and may fall within a name."""
    if b"DOCUMENT" not in data:
        return False
    return bool(re.search(_STEP_NAME, data.partition(b"ENDSEC")[2].translate(None, b"\r\n")))


def without_paths(data: bytes) -> tuple[bytes, dict[str, str]]:
    """The file with no text that could be taken for a path, and the STEP file's name that each stand-in replaces."""
    stand_ins: dict[bytes, str] = {}

    def harmless(found: re.Match[bytes]) -> bytes:
        if not (text := found[0]).startswith(b"'"):
            return b" "
        if re.search(_STEP_NAME + b"$", text):
            return b"'%s'" % stand_ins.setdefault(text[1:-1], f"link{len(stand_ins)}.stp").encode()
        return re.sub(rb"[^\w' .,-]", b"_", text)

    data = _COMMENT_OR_TEXT.sub(harmless, data.translate(None, b"\r\n"))
    data = re.sub(rb"EXTERNAL_SOURCE\s*\([^;]*;?", b"EXTERNAL_SOURCE(IDENTIFIER(''));", data)
    return data, {stand_in: _decoded(name).strip() for name, stand_in in stand_ins.items()}


def _decoded(text: bytes) -> str:
    def letters(escape: re.Match[str]) -> str:
        latin, shifted, width, codes = escape.groups()
        if width:
            return bytes.fromhex(codes).decode("utf-16-be" if width == "2" else "utf-32-be", "replace")
        return chr(int(latin, 16)) if latin else chr(ord(shifted) % 128 + 128) if shifted else escape[0][0]

    return _ESCAPE.sub(letters, text.decode(errors="replace"))
