"""A sheet's text, placed as its strokes are."""

from typing import NamedTuple

from rendscope.geometry.drawing import Drawing

_LETTER_WIDTH = 0.8  # of a capital's height


class Label(NamedTuple):
    text: str
    centre: complex
    baseline: complex  # the reading direction, as long as a capital letter is high

    @property
    def half_length(self) -> float:
        return _LETTER_WIDTH * abs(self.baseline) * len(self.text) / 2

    def distance(self, point: complex) -> float:
        """From its box."""
        seen = (point - self.centre) * self.baseline.conjugate() / abs(self.baseline)
        return abs(
            complex(
                max(0, abs(seen.real) - self.half_length), max(0, abs(seen.imag) - abs(self.baseline) / 2)
            )
        )


def labels_of(drawing: Drawing) -> list[Label]:
    labels = []
    for text in drawing.texts:
        anchor, baseline = (z.conjugate() if drawing.y_down else z for z in (text.anchor, text.baseline))
        lines = text.text.strip().splitlines() if baseline else []
        for number, line in enumerate(lines):
            along = (0.5 - text.align[0]) * _LETTER_WIDTH * len(line)
            up = (1 - text.align[1]) * (1.6 * len(lines) - 0.6) - 1.6 * number - 0.5
            labels.append(Label(line, anchor + baseline * complex(along, up), baseline))
    return labels
