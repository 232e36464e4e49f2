"""The steps of one sample, and what to say about each (the paper's figures 8 and 9)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rendscope.multiview.carving.field import Field
    from rendscope.multiview.rig import Rig
    from rendscope.multiview.sampler import Sample, Sampler

TITLES = ("Pixel", "Ray", "Epipolar lines", "Stretches", "Overlap", "Candidates", "Point")
PIXEL, RAY, LINES, STRETCHES, OVERLAP, CANDIDATES, POINT = range(1, 8)
OVERVIEW = (
    "Each point came from one ray. Step through a sample, click a pixel to cast its ray, or click a point."
)


def _listed(names: Sequence[str]) -> str:
    if len(names) > 4:
        return f"{len(names)} other views"
    return f"the {', '.join(names[:-1])} and {names[-1]} views" if len(names) > 1 else f"the {names[0]} view"


def _stretches(count: int) -> str:
    return "1 stretch" if count == 1 else f"{count} stretches"


def rejection(sample: Sample, rig: Rig) -> str:
    missed = [rig.views[view].name for view, stretches in sample.stretches.items() if not len(stretches)]
    if not rig.views[sample.source].covers(sample.pixel[None])[0]:
        return "the pixel is outside its own view's silhouette"
    if not sample.stretches:
        return "the ray passes outside the object's bounds"
    if len(sample.overlap):
        return "carving leaves nothing of the ray, which passes through a hole or a gap"
    if missed:
        return f"its line misses the silhouette in {_listed(missed)}"
    return "each view has a stretch, but no part of the ray is in all of them"


def _carved(sample: Sample, field: Field) -> str:
    from rendscope.multiview.carving.field import confidence

    assert sample.point is not None and sample.move is not None
    distance, sure = abs(sample.move[1] - sample.move[0]), confidence(field, sample.point[None])[0]
    how = f"has moved {distance:.3f} along the ray from" if distance else "stays at"
    return f"One end is picked at random. It {how} the hull's candidate, with a confidence of {sure:.0%},"


def sentence(sample: Sample, sampler: Sampler, step: int, by_hand: bool) -> str:
    rig = sampler.rig
    source, others = rig.views[sample.source], [rig.views[view].name for view in sample.stretches]
    x, y = sample.pixel.astype(int)
    if step == PIXEL:
        how = "You chose" if by_hand else "From all the pixels inside the silhouettes, chance picks"
        implied = " No figure shows that view: it is the hull's own outline." if source.implied else ""
        return f"{how} pixel {x}, {y} of the {source.name} view.{implied}"
    if step == RAY:
        how = "straight into the page" if source.orthographic else "from the camera through the pixel"
        return f"Whatever that pixel shows lies somewhere on its ray, which runs {how}. One view cannot say how deep."
    if not others or (sample.point is None and step >= (POINT if len(sample.overlap) else OVERLAP)):
        return f"Rejected: {rejection(sample, rig)}. No point is added."
    if step == LINES:
        return (
            f"Seen from {_listed(others)}, the ray is an epipolar line, or a dot if that view looks along it."
        )
    if step == STRETCHES:
        count = _stretches(sum(map(len, sample.stretches.values())))
        return f"The object can only be where a line is inside its view's silhouette: {count} in all."
    if step == OVERLAP:
        count = _stretches(len(sample.overlap))
        return f"Carried back to the ray, they overlap in {count}. There the ray is inside the hull."
    if step == CANDIDATES and (sampler.field or sampler.solid):
        who = "The solid has" if sampler.solid else "Carving finds"
        taken = 1 - (sample.left @ [-1, 1]).sum() / (sample.overlap @ [-1, 1]).sum()
        return (
            f"The overlap's {sample.overlap.size} ends are the hull's candidates. "
            f"{who} {max(0, taken):.0%} of it hollow, and leaves {sample.left.size} ends."
        )
    if step == CANDIDATES:
        return f"The overlap's {sample.overlap.size} ends are where the ray enters and leaves the hull: the candidates."
    joins = "and would join the cloud." if by_hand else "and joins the cloud."
    if sampler.field:
        return f"{_carved(sample, sampler.field)} {joins}"
    place = ", ".join(f"{value + 0:.3f}" for value in sample.point) if sample.point is not None else ""
    return f"One candidate is picked at random, at {place}, {joins}"
