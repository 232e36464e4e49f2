"""The content of a part's file, which may be compressed: `.stpZ` is ZIP from some programs and gzip from others."""

import errno
import gzip
import lzma
import zlib
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, ZipInfo

from rendscope import limits
from rendscope.errors import FormatError
from rendscope.readers.files import first_bytes
from rendscope.readers.kinds import PARTS

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_PIECE_BYTES = 1 << 24


def unpacked(path: Path, count: int | None = None) -> bytes:
    """All of it, or the first `count` bytes."""
    head = first_bytes(path)
    try:
        if head.startswith(_ZIP):
            with ZipFile(path) as archive, archive.open(_only_part(archive)) as member:
                return member.read(count) if count else _whole(member)
        with gzip.open(path) if head.startswith(_GZIP) else path.open("rb") as file:
            return file.read(count) if count else _whole(file)
    except (BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError, ValueError) as error:
        archive_type = "ZIP" if head.startswith(_ZIP) else "gzip"
        raise FormatError(f"the {archive_type} archive is damaged or cut short") from error
    except OSError as error:
        # A damaged index sends the reader before the start of the file, or to the wrong decoder.
        if head.startswith(_ZIP) and error.errno in (None, errno.EINVAL):
            raise FormatError("the ZIP archive is damaged or cut short") from error
        raise
    except NotImplementedError as error:
        raise FormatError("this ZIP archive is packed in an unusual way; unpack it first") from error


def _whole(file: IO[bytes] | gzip.GzipFile) -> bytes:
    pieces: list[bytes] = []
    while piece := file.read(_PIECE_BYTES):
        pieces.append(piece)
        limits.check(sum(map(len, pieces)), limits.FILE_BYTES, "bytes in an unpacked part")
    return b"".join(pieces)


def _only_part(archive: ZipFile) -> ZipInfo:
    """A Mac adds a hidden twin of each file."""
    files = [
        each
        for each in archive.infolist()
        if not each.is_dir() and PurePosixPath(each.filename).name[:1] != "."
    ]
    parts = [each for each in files if PurePosixPath(each.filename).suffix.lower() in PARTS] or files
    if len(parts) != 1:
        raise FormatError(f"this is a ZIP archive of {len(parts)} files; unpack it first")
    if parts[0].flag_bits & 1:
        raise FormatError("this ZIP archive needs a password; unpack it first")
    limits.check(parts[0].file_size, limits.FILE_BYTES, "bytes in an unpacked part")
    return parts[0]
