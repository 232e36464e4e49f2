"""A DXF file as an ezdxf document."""

import io
import logging
from collections import Counter
from pathlib import Path

from ezdxf import recover
from ezdxf.document import Drawing as Document
from ezdxf.filemanagement import readfile

from rendscope.errors import FormatError

# ezdxf remarks on every oddity in a file. What matters to a person is in the reader's own report.
logging.getLogger("ezdxf").addHandler(logging.NullHandler())

_TAIL_BYTES = 4096


def open_document(path: Path, skipped: Counter[str]) -> Document:
    try:
        return readfile(path)
    except MemoryError:
        raise
    except Exception as first:  # a damaged file makes ezdxf fail in many ways
        with path.open("rb") as file:
            head = file.read(_TAIL_BYTES)
            file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
            tail = file.read()
        if b"SECTION" not in head.upper():
            utf16 = b"SECTION" in head.replace(b"\0", b"")
            raise FormatError(
                "saved as UTF-16, which DXF does not allow" if utf16 else "not a DXF file"
            ) from first
        # Recovery would give the part that is there as if it were the drawing.
        if b"EOF" not in tail and not tail.rstrip().endswith(b"ENDSEC"):
            raise FormatError("the file is cut short: it ends before its EOF mark") from first
        try:
            # With spaces after a section's name, recovery would drop the whole section in silence.
            lines = (line.rstrip() for line in path.read_bytes().splitlines())
            document, auditor = recover.read(io.BytesIO(b"\n".join(lines)))
        except Exception as second:
            raise FormatError(f"the DXF is damaged: {second or first}") from second
    skipped["damaged item"] += len(auditor.errors)
    return document
