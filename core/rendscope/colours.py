"""The colour of each class. It follows from the name alone, so it is the same wherever the class is shown."""

import colorsys
import math
import random
import re
from functools import cache

# Searched for the greatest least distance in Oklab, also as people with protanopia or deuteranopia see them.
# Each shows on white and on black.
PLAN_COLOURS = {
    "door": "#e8710a", "window": "#2f7de1", "toilet": "#b44bc3", "urinal": "#786996", "bidet": "#e196ff",
    "sink": "#1ec378", "bathtub": "#005a87", "shower": "#5ab4d2", "stove": "#a51e00", "fridge": "#9687ff",
    "washer": "#879669", "bed": "#4b3cc3", "sofa": "#a50f69", "chair": "#00875a", "table": "#966900",
    "stairs": "#c3b41e", "lift": "#b487a5", "plant": "#3c5a3c", "car": "#ff9696",
}  # fmt: skip
# Searched in the same way, and kept away from the greys of a part's stock. The commonest features differ most.
_FEATURE_COLOURS = {
    "through_hole": "#2f7de1", "blind_hole": "#d93a3a", "chamfer": "#690fa5", "round": "#5ae178",
    "rectangular_pocket": "#96003c", "circular_end_pocket": "#ff7800", "rectangular_passage": "#005a69",
    "rectangular_through_slot": "#2d4bd2", "rectangular_through_step": "#ff78d2", "Oring": "#ffb42d",
    "triangular_passage": "#f0b4ff", "circular_through_slot": "#1e874b", "triangular_through_slot": "#00b4d2",
    "rectangular_blind_slot": "#a587ff", "triangular_pocket": "#f0e100", "triangular_blind_step": "#87b478",
    "circular_blind_step": "#1eb42d", "rectangular_blind_step": "#a53c00", "2sides_through_step": "#b45a87",
    "slanted_through_step": "#b4f0a5", "v_circular_end_blind_slot": "#a51e87",
    "h_circular_end_blind_slot": "#785ab4", "6sides_passage": "#0f87a5", "6sides_pocket": "#e1a5a5",
    "unknown": "#a08c78",
}  # fmt: skip
_GOLDEN_TURN = (3 - math.sqrt(5)) / 2
_LEAST_DISTANCE = 45  # from each of those, in steps of red, green and blue
_DARKEST, _LIGHTEST = 80, 180  # luma, of 255


def channels(colour: str) -> tuple[int, int, int]:
    """The red, green and blue of "#rrggbb", from 0 to 255."""
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def feature_colour(label: str) -> str:
    """The colour of a class of machining feature, as "#rrggbb"."""
    return _FEATURE_COLOURS.get(label) or class_colour(label)


@cache
def class_colour(label: str) -> str:
    """The colour that a class has in every drawing, window and export, as "#rrggbb".

    Names that differ only in a last number, as "symbol 1" and "symbol 2" do, get distant hues.

    Args:
        label: The class's name.
    """
    if label in PLAN_COLOURS:
        return PLAN_COLOURS[label]
    stem = re.sub(r"\d{1,6}\Z", "", label)
    # A text seeds the same numbers in every Python, which is what keeps the colour.
    hue = random.Random(ascii(stem)).random() + _GOLDEN_TURN * int(label[len(stem) :] or 0)
    draw = random.Random(ascii(label)).random
    while True:
        hue += 0.02 * (draw() - 0.5)
        shade = colorsys.hls_to_rgb(hue % 1, 0.25 + 0.5 * draw(), 0.35 + 0.6 * draw())
        red, green, blue = colour = [round(255 * value) for value in shade]
        nearest = min(math.dist(colour, channels(other)) for other in PLAN_COLOURS.values())
        if nearest >= _LEAST_DISTANCE and _DARKEST <= 0.3 * red + 0.59 * green + 0.11 * blue <= _LIGHTEST:
            return "#" + bytes(colour).hex()
