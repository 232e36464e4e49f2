"""Public libraries of plan symbols: those whose licences let them train, and those kept as unseen styles."""

from pathlib import Path

from rendscope.geometry.curves import Curves
from rendscope.geometry.plane import similarity
from rendscope.readers import read
from rendscope.training.drawings.kit import Library
from rendscope.training.drawings.plan import extent

# By family: the file, and its longer side in metres.
_ARCADA: dict[str, dict[str, float]] = {
    "toilet": {"toilet": 0.7},
    "basin": {"bathroomSink": 0.55, "corner-sink": 0.5, "round-sink": 0.5},
    "kitchen sink": {"double-sink": 0.9, "kitchen-sink-corner": 1.1},
    "bathtub": {"bathtub": 1.7, "bathtub-corner": 1.4, "bathtub-oval": 1.7},
    "stove": {"stove": 0.6, "5-spot-hob": 0.85},
    "bed": {"king-size-bed": 2.1, "single-bed": 2},
    "sofa": {"couch": 2.3, "loveseat": 1.6},
    "armchair": {"armchair": 0.9, "lounge-chair": 0.85},
    "chair": {"chair": 0.5, "chair-1": 0.6, "chair-2": 0.5, "chair-3": 0.55, "bar-stool": 0.5},
    "stairs": {
        "stairs-corner": 2.6,
        "stairs-lg-sq": 3.4,
        "stairs-round": 2,
        "stairs-small-sq": 2,
        "stairs-u-shaped": 2.6,
    },
    "cupboard": {"drawer": 1, "drawerr": 0.9, "wardrobe-large": 1.8, "fume-hood-md": 0.9, "televizor": 1.2},
    "night stand": {"bedside-table": 0.5, "noptiera": 0.5},
    "desk things": {"computer-monitor": 0.55},
    "plant": {"large-plant": 0.9, "potted-plant-2": 0.6},
    "ornament": {
        "round-rug": 1.5,
        "bedside-rug": 1.2,
        "computer": 0.5,
    },
}
_QCAD: dict[str, dict[str, float]] = {
    "bed": {"bed_double_180_200": 2, "bed_single_90_200": 2},
    "basin": {"sink": 0.6},
}

# By label, one file of each family: the others differ only in size.
_DXFBLOCKS = {
    "door": "ExtrSlider-72 ExtrSwng-36RH ExtrSwng-Dbl32 IntrBifold-30 IntrBifold-Dbl30 IntrPocket-30 IntrSlidr-Dbl30 "
    "IntrSwng-30RH IntrSwng-Dbl30",
    "window": "Csmt-30 Fixed-36 FxdCsmt-48 FxdSldr-48",
    "toilet": "Toilet",
    "sink": "Sink Sink-Double Sink-Single Sink-Insert Sink-Stand",
    "bathtub": "Bathtub-60x30",
    "shower": "ShowerBase-36x36 ShowerBase-36x36Cnr",
    "stove": "Range-ElecBackCtrl Range-ElecFrontCtrl Range-GasBackCtrl Range-GasFrontCtrl",
    "bed": "BedQueen BedSingle",
    "sofa": "CouchUpholstered SofaUpholstered",
    "chair": "Chair ChairUpholstered ChairWoodArms",
    "table": "TableOval-90-72x44x TableRect-90-72x44 TableRect-60X38 TableRnd-48 CoffeeTable Desk-60x30 PokerTable",
}
_LIBRECAD = {
    "door": "d1 d2 d3 d4",
    "toilet": "Bathroom-toilet-E Bathroom-toilet-V",
    "sink": "Bathroom-basin-V Bathroom-sink-E Kitchen-sink-E Kitchen-sink-V",
    "bathtub": "Bathroom-bath-E Bathroom-bath-V",
    "stove": "Kitchen-cooker-V",
    "bed": "Bed-double-E Bed-single-V",
    "sofa": "Chair-sofa-E Chair-sofa-V",
    "chair": "Chair-lounger-E Chair-round-V Chair-roundback-E",
    "table": "Table-coffee-E Table-coffee-V Table-dining-E Table-round-V",
}


def training_library(data: Path) -> Library:
    library: dict[str, list[Curves]] = {}
    for pattern, families in (("arcada/{}.svg", _ARCADA), ("qcad/{}.dxf", _QCAD)):
        for family, sizes in families.items():
            for name, longer in sizes.items():
                curves = read(data / "symbol-libraries" / pattern.format(name)).curves
                low, size = extent(curves)
                scale = longer / max(size.real, size.imag)
                library.setdefault(family, []).append(curves.transformed(similarity(scale, -low * scale)))
    return library


def unseen_symbols(data: Path) -> list[tuple[str, Path]]:
    """The label and file of each symbol that is only ever scored."""
    return [
        (label, path)
        for folder, labels in (("dxfblocks", _DXFBLOCKS), ("librecad/plan", _LIBRECAD))
        for label, names in labels.items()
        for name in names.split()
        for path in sorted((data / "symbol-libraries" / folder).rglob(f"{name}.dxf"))
    ]
