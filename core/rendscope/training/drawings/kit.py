"""The symbols that one drawing is made from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from numpy.random import Generator

from rendscope.geometry.curves import Curves
from rendscope.training.drawings.plan import Pen, drawn
from rendscope.training.drawings.restyling import restyle
from rendscope.training.drawings.symbols import (
    decoys,
    equipment,
    fixtures,
    furniture,
    landscape,
    seats,
    stairs,
)

Library = Mapping[str, Sequence[Curves]]  # real symbols by family, in metres, with their backs at the bottom

# Each family's label, and what draws it.
FAMILIES: dict[str, tuple[str, Callable[[Pen], None]]] = {
    "toilet": ("toilet", fixtures.toilet),
    "urinal": ("urinal", fixtures.urinal),
    "bidet": ("bidet", fixtures.bidet),
    "basin": ("sink", fixtures.basin),
    "kitchen sink": ("sink", fixtures.kitchen_sink),
    "bathtub": ("bathtub", fixtures.bathtub),
    "shower": ("shower", fixtures.shower),
    "stove": ("stove", fixtures.stove),
    "fridge": ("fridge", equipment.fridge),
    "washer": ("washer", equipment.washer),
    "bed": ("bed", furniture.bed),
    "sofa": ("sofa", seats.sofa),
    "chair": ("chair", seats.chair),
    "armchair": ("chair", seats.armchair),
    "plain seat": ("chair", seats.plain_seat),
    "odd seat": ("chair", seats.odd_seat),
    "stairs": ("stairs", stairs.stairs),
    "lift": ("lift", equipment.lift),
    "plant": ("plant", landscape.plant),
    "car": ("car", landscape.car),
    "cupboard": ("cupboard", furniture.cupboard),
    "built-in": ("cupboard", decoys.built_in),
    "appliance": ("cupboard", decoys.appliance),
    "night stand": ("cupboard", furniture.night_stand),
    "desk things": ("ornament", furniture.desk_things),
}
Thing = tuple[str, Curves]


@dataclass
class Kit:
    """A drafter uses the same few symbols again and again, so a kit mostly gives the one that it gave before."""

    rng: Generator
    library: Library = field(default_factory=dict)
    boldness: float = 0  # of the changes to each symbol
    schematic: bool = False  # chairs are bare outlines
    _used: dict[str, Curves] = field(default_factory=dict)

    def take(self, family: str) -> Thing:
        if family not in self._used or self.rng.random() < 0.6:
            real = self.library.get(family)
            if real and self.rng.random() < min(0.4, 0.04 * len(real)):
                curves = Pen(self.rng).pick(*real)
            else:
                curves = drawn(self.rng, FAMILIES[family][1])
            self._used[family] = restyle(curves, self.rng, self.boldness * (family != "plain seat"))
        return FAMILIES[family][0], self._used[family]

    def seat(self) -> Curves:
        """A chair for a table."""
        families = *["chair"] * 16, "armchair", *["odd seat"] * 2 * bool(self.boldness)
        return self.take("plain seat" if self.schematic else Pen(self.rng).pick(*families))[1]
