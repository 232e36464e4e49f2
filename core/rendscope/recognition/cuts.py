"""What a machining feature is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

# FeatureNet's 24 classes in its own order, under the names that MFCAD++ gave them.
CLASSES = (
    "Oring",
    "through_hole",
    "blind_hole",
    "triangular_passage",
    "rectangular_passage",
    "circular_through_slot",
    "triangular_through_slot",
    "rectangular_through_slot",
    "rectangular_blind_slot",
    "triangular_pocket",
    "rectangular_pocket",
    "circular_end_pocket",
    "triangular_blind_step",
    "circular_blind_step",
    "rectangular_blind_step",
    "rectangular_through_step",
    "2sides_through_step",
    "slanted_through_step",
    "chamfer",
    "round",
    "v_circular_end_blind_slot",
    "h_circular_end_blind_slot",
    "6sides_passage",
    "6sides_pocket",
)
UNKNOWN, STOCK = "unknown", "stock"
FACE_CLASSES = (*CLASSES, UNKNOWN, STOCK)
SIZES = (
    "diameter",
    "width",
    "length",
    "depth",
    "radius",
    "angle",
    "inner_diameter",
    "counterbore_diameter",
    "counterbore_depth",
    "far_counterbore_diameter",
    "far_counterbore_depth",
    "countersink_diameter",
    "countersink_angle",
    "point_angle",
)
_NAMES = {
    "Oring": "ring groove",
    "2sides_through_step": "two-sided through step",
    "6sides_passage": "hexagonal passage",
    "6sides_pocket": "hexagonal pocket",
    "circular_end_pocket": "round-ended pocket",
    "v_circular_end_blind_slot": "U-shaped blind slot",
    "h_circular_end_blind_slot": "round-cornered blind slot",
    "unknown": "unknown cut",
}
Point = tuple[float, float, float]


def name_of(label: str) -> str:
    return _NAMES.get(label, label.replace("_", " "))


def millimetres(value: float) -> str:
    """Sizes in inches often end on a 5, so halves go up whichever way the noise falls."""
    return f"{value + 1e-5:.{2 if value >= 1 else 3}f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class Feature:
    """A machining feature of a part.

    Attributes:
        label: Its class, such as "through_hole".
        score: From 0 to 1.
        faces: Its faces, counted from 0 in the order of the file.
        size: Its sizes by name, such as "diameter" and "depth", in millimetres and degrees.
        position: The middle of its opening.
        direction: Into the material, the way that the tool goes.
        network_label: What the network alone said, before the geometry was checked.
    """

    label: str
    score: float
    faces: tuple[int, ...]
    size: dict[str, float] = field(hash=False)
    position: Point
    direction: Point
    network_label: str

    @property
    def caption(self) -> str:
        """Such as "through hole Ø3.2". Like features have the same one."""
        size = {name: millimetres(value) for name, value in self.size.items()}
        words = [name_of(self.label)]
        if self.label == "round":
            return f"round R{size['radius']}" if "radius" in size else "round"
        if self.label == "chamfer":
            return f"chamfer {size['width']} × {size['depth']}" if "width" in size else "chamfer"
        if "diameter" in size:
            words.append(
                "/".join(f"Ø{size[name]}" for name in ("diameter", "inner_diameter") if name in size)
            )
        else:
            words.append(" × ".join(size[name] for name in ("width", "length") if name in size))
        if size.get("depth", "0") != "0" and self.label != "through_hole":
            words[-1] += f", {size['depth']} deep"
        for name in ("counterbore", "countersink"):
            if f"{name}_diameter" in size:
                words[-1] += f", {name} Ø{size[f'{name}_diameter']}"
        return " ".join(words)

    def record(self) -> dict[str, Any]:
        """Its object in the JSON of `detect`."""
        return {
            "label": self.label,
            "score": round(self.score, 6),
            "faces": list(self.faces),
            "size": self.size,
            "position": list(self.position),
            "direction": list(self.direction),
            "network_label": self.network_label,
        }


def like_features(features: Sequence[Feature]) -> dict[str, list[int]]:
    """The rows of the features that share each caption, holes first and edge breaks last."""
    groups: dict[str, list[int]] = {}

    def rank(row: int) -> tuple[int, str, list[float]]:
        label = features[row].label
        place = 0 if label.endswith("hole") else 2 if label in ("chamfer", "round") else 1
        return place, label, list(features[row].size.values())

    for row in sorted(range(len(features)), key=rank):
        groups.setdefault(features[row].caption, []).append(row)
    return groups
