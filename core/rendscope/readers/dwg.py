"""DWG files, through a converter that the user has installed."""

import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from rendscope import limits
from rendscope.dependencies import forget
from rendscope.errors import FormatError
from rendscope.progress import Progress
from rendscope.readers.files import first_bytes
from rendscope.workers import start_tied

NO_CONVERTER = (
    "a DWG needs a converter: install the ODA File Converter, or LibreDWG with dwg2dxf on the PATH "
    "(conda install -c conda-forge libredwg), or save it as DXF"
)
_ODAFC = "ezdxf.addons.odafc"  # slow to import, and so only loaded for a DWG
_POLL_SECONDS = 0.1
# What LibreDWG says of each entity that it cannot carry over.
_LOST = re.compile(rb"(?:Unhandled|Unknown) Class entity \d+ (\w+)")
_RECORD = re.compile(rb"(?m)^(?=  0\r?\n(?:[A-Z]|3D))")
_KIND_AND_HANDLE = re.compile(rb"  0\s+(\w+)\s+5\s+([1-9A-F]\w*)")
_SEQUENCE_START = re.compile(rb"(?s)  0\s+(?:POLYLINE\s|INSERT\s.*\n 66\s+1\s)")
_MEMBER, _SEQUENCE_END = re.compile(rb"  0\s+(?:ATTRIB|VERTEX)\s"), re.compile(rb"  0\s+SEQEND\s")
_LIST_MARK = re.compile(rb"(?m)^1002\r?\n[{}]\r?\n")


def dwg_converter() -> str | None:
    """The name of the converter that would be used. ODA's reads more, so it goes first."""
    odafc = import_module(_ODAFC)
    return "ODA File Converter" if odafc.is_installed() else "LibreDWG" if shutil.which("dwg2dxf") else None


def why_passed_over(path: str | Path) -> str | None:
    """Why a file that is met in a folder is a DWG that should not be read."""
    if (path := Path(path)).suffix.lower() != ".dwg":
        return None
    if any(path.with_suffix(suffix).is_file() for suffix in (".dxf", ".DXF")):
        return "DWG file (the DXF of the same name is read)"
    return (
        None if dwg_converter() else "DWG file (install the ODA File Converter or LibreDWG to have it read)"
    )


@contextmanager
def as_dxf(path: Path, skipped: Counter[str], progress: Progress) -> Iterator[Path]:
    """A DXF itself, or a DWG's conversion, which lasts as long as the block."""
    if path.suffix.lower() != ".dwg":
        yield path
        return
    if not re.match(rb"AC\d", first_bytes(path)):
        raise FormatError("not a DWG file")
    if (converter := dwg_converter()) is None:
        raise FormatError(NO_CONVERTER)
    progress("Converting", 0)
    with TemporaryDirectory(prefix="rendscope-") as folder:
        # A converter may take a file's name for an option or a pattern, or write beside it.
        source, result = Path(folder, "drawing.dwg"), Path(folder, "drawing.dxf")
        shutil.copyfile(path, source)
        is_libre = converter == "LibreDWG"
        converted = _libredwg(source, result, skipped, progress) if is_libre else _oda(source, result)
        if not (converted and result.is_file() and result.stat().st_size):
            raise FormatError(
                f"{converter} cannot read this DWG: it is damaged, cut short or too new; save it as DXF"
            )
        limits.check(result.stat().st_size, limits.FILE_BYTES, "bytes once converted")
        if is_libre:
            result.write_bytes(_mended(result.read_bytes()))
        try:
            yield result
        except FormatError as error:
            raise FormatError(
                f"{converter} did not convert this DWG well ({error}); save it as DXF"
            ) from error
        finally:
            forget(result)


def _oda(source: Path, result: Path) -> bool:
    odafc = import_module(_ODAFC)
    with suppress(odafc.ODAFCError, OSError):
        odafc.convert(source, result, version="R2018")
        return True
    return False


def _mended(dxf: bytes) -> bytes:
    """LibreDWG can write a block's records twice, and leave a list of attributes, vertices or extended data open.

    ezdxf takes none of these.
    """
    records, seen, in_block, in_sequence = [], set[tuple[bytes, ...]](), False, False
    for record in _RECORD.split(_LIST_MARK.sub(b"", dxf)):
        if found := _KIND_AND_HANDLE.match(record):
            is_stray = not in_block if found[1] == b"ENDBLK" else found.groups() in seen
            if is_stray:
                continue
            seen.add(found.groups())
            in_block = {b"BLOCK": True, b"ENDBLK": False}.get(found[1], in_block)
        if not _MEMBER.match(record):
            if in_sequence and not _SEQUENCE_END.match(record):
                records.append(b"  0\r\nSEQEND\r\n")
            in_sequence = bool(_SEQUENCE_START.match(record))
        records.append(record)
    return b"".join(records)


def _libredwg(source: Path, result: Path, skipped: Counter[str], progress: Progress) -> bool:
    command, log, began = (
        ["dwg2dxf", "-o", result.name, source.name],
        source.with_suffix(".log"),
        time.monotonic(),
    )
    command[0] = str(Path(shutil.which(command[0]) or command[0]).absolute())
    with log.open("wb") as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        process, lifeline = start_tied(command, signal.SIGTERM, cwd=source.parent, **streams)
    try:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            progress("Converting", 0)  # which is where a job is cancelled
            limits.check(time.monotonic() - began, limits.CONVERTER_SECONDS, "seconds to convert a DWG")
    finally:
        process.kill()
        process.wait()
        lifeline.close()
    with log.open("rb") as lines:
        skipped.update(found[1].decode() for line in lines if (found := _LOST.search(line)))
    return process.returncode == 0
