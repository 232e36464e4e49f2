"""What a part's author hid, such as construction planes and stock. Nothing here needs the kernel."""

import re
from collections import Counter

HIDDEN = "hidden body or surface"
# Surfaces, solids, groups and instances.
_IGES_SHAPES = {108, 114, 118, 120, 122, 128, 140, 143, 144, 186, 402, 408, 510, 514}
_TEXT = rb"'(?:[^']|'')*+'"
_BODIES = (
    rb"MANIFOLD_SOLID_BREP|BREP_WITH_VOIDS|FACETED_BREP|SHELL_BASED_SURFACE_MODEL|TESSELLATED_(?:SOLID|SHELL)"
)


def blanked_in_iges(text: bytes) -> int:
    """A directory entry's status says whether it is blanked, and whether it is only a piece of another."""
    entries = re.findall(rb"(?m)^ *(\d+).*[ 0]1[ 0][ 02].{4}D[ \d]{6}[13579]$", text)
    return sum(int(kind) in _IGES_SHAPES for kind in entries)


def without_invisible(data: bytes, skipped: Counter[str]) -> bytes:
    """A STEP file less the bodies that it hides by their style or their layer, unless it hides them all."""
    if b"INVISIBILITY" not in data:
        return data

    def entities(kinds: bytes) -> dict[bytes, list[bytes]]:
        found = re.findall(rb"(#\d+)\s*=\s*(?:%s)\s*\(((?:%s|[^';])*+);" % (kinds, _TEXT), data)
        return {name: re.findall(rb"#\d+", re.sub(_TEXT, b"", values)) for name, values in found}

    hidden = {item for items in entities(b"INVISIBILITY").values() for item in items}
    for kinds in (b"PRESENTATION_LAYER_ASSIGNMENT", b"(?:OVER_RIDING_)?STYLED_ITEM"):
        hidden |= {item for name, items in entities(kinds).items() if name in hidden for item in items}
    bodies = entities(_BODIES).keys()
    if not (hidden := hidden & bodies) or hidden == bodies:
        return data
    skipped[HIDDEN] += len(hidden)

    def shown(found: re.Match[bytes]) -> bytes:
        # A representation may not be empty, and a placement draws nothing.
        items = [item for item in re.findall(rb"#\d+", found[2]) if item not in hidden]
        return found[1] + b",".join(items or list(entities(b"AXIS2_PLACEMENT_3D"))[:1])

    return re.sub(rb"(SHAPE_REPRESENTATION\s*\(\s*(?:%s|\$)\s*,\s*\()([#\d,\s]+)" % _TEXT, shown, data)
