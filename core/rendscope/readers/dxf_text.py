"""DXF's text entities as lines of plain text."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

from ezdxf.lldxf.encoding import decode_mif_to_unicode
from ezdxf.math import Vec3

_ESCAPE = re.compile(r"\\U\+([0-9A-Fa-f]{4})")
_LINE_SPACING, _LETTER_WIDTH = 5 / 3, 0.65  # of the text height

# The text, its anchor, the reading direction at the text's height, and the anchor's place in its box.
Line = tuple[str, Vec3, Vec3, tuple[float, float]]


def readable(name: str) -> str:
    """Undo DXF's \\U+ and \\M+ escapes, and replace bytes that the file's code page does not have."""
    # ezdxf's own decoder fails on a \U+ that no code follows.
    name = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), decode_mif_to_unicode(name))
    return name.encode(errors="replace").decode()


def text_lines(entity: Any) -> Iterator[Line]:
    dxf, ocs = entity.dxf, entity.ocs()
    if entity.dxftype() == "MTEXT":
        lines = readable(entity.plain_text()).split("\n")
        # The font is not known, so lines are wrapped as if for a narrow one.
        if 1 <= (letters := dxf.get("width", 0) / (_LETTER_WIDTH * dxf.char_height)) < max(map(len, lines)):
            wrap = textwrap.TextWrapper(int(letters), break_long_words=False).wrap
            lines = [part for line in lines for part in wrap(line) or [""]]
        row, column = divmod(dxf.attachment_point - 1, 3)
        baseline = entity.get_text_direction().normalize(dxf.char_height)
        down = baseline.cross(ocs.uz) * _LINE_SPACING
        for number, line in enumerate(lines):
            yield (
                line,
                dxf.insert + down * (number - (len(lines) - 1) * row / 2),
                baseline,
                (column / 2, 1 - row / 2),
            )
    elif not getattr(entity, "is_invisible", False):
        across = {1: 0.5, 2: 1.0, 4: 0.5}.get(dxf.halign, 0.0)
        up = 0.5 if dxf.halign == 4 else {2: 0.5, 3: 1.0}.get(dxf.valign, 0.0)
        anchor, baseline = entity.get_placement()[1], Vec3.from_deg_angle(dxf.rotation, dxf.height)
        yield readable(entity.plain_text()), ocs.to_wcs(anchor), ocs.to_wcs(baseline), (across, up)
