"""What a DXF file's header says of its text and its units, where ezdxf knows only some of the values."""

import codecs
import re
from pathlib import Path

from ezdxf.document import Drawing as Document

MARKED_UTF8 = "utf-8-sig"
_HEADER_BYTES = 1 << 18
_FIRST_IN_UTF8 = "AC1021"
# The names of code pages that are not those of Python's codecs. Windows extends the East Asian ones.
_CODE_PAGES = {"big5": "cp950", "gb2312": "gbk", "ksc5601": "cp949", "ascii": "cp1252", "cp1200": "utf-8"}
_INCH, _SURVEY_INCH = 25.4, 100e3 / 3937
# Millimetres, by the value of $INSUNITS.
_UNITS = {
    **{1: _INCH, 2: 304.8, 3: 1609344.0, 8: 2.54e-5, 9: 0.0254, 10: 914.4},
    **{4: 1.0, 5: 10.0, 6: 1e3, 7: 1e6, 11: 1e-7, 12: 1e-6, 13: 1e-3, 14: 100.0, 15: 1e4, 16: 1e5, 17: 1e12},
    **{18: 1.495978707e14, 19: 9.4607304725808e18, 20: 3.0856775814914e19},
    **{21: 12 * _SURVEY_INCH, 22: _SURVEY_INCH, 23: 36 * _SURVEY_INCH, 24: 63360 * _SURVEY_INCH},
}


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _variable(header: bytes, name: bytes) -> str:
    """A variable's text, in an ASCII or a binary file."""
    found = re.search(rb"\$%s[\s\0]+0*[13\x01\x03][\s\0]*([\w-]+)" % name, header)
    return found[1].decode() if found else ""


def encoding_of(path: Path) -> str:
    header = _header(path)
    # An editor that adds UTF-8's mark has also recoded the text, whatever the header still says.
    if header.startswith(codecs.BOM_UTF8):
        return MARKED_UTF8
    if _variable(header, b"ACADVER").upper() >= _FIRST_IN_UTF8:
        return "utf-8"
    name = re.sub(r"^(ansi|dos)_?", "cp", _variable(header, b"DWGCODEPAGE").lower())
    try:
        encoding = codecs.lookup(_CODE_PAGES.get(name, name)).name
        return encoding if b"0\nSECTION".decode(encoding) == "0\nSECTION" else "cp1252"
    except (LookupError, ValueError):
        return "cp1252"


def mm_per_unit(document: Document, path: Path) -> float | None:
    # For a file with no header, ezdxf makes one up.
    return _UNITS.get(document.header.get("$INSUNITS", 0)) if b"$INSUNITS" in _header(path) else None
