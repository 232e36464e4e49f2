"""Holes, pockets, passages and ring grooves: the cuts that start inside a face."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from rendscope.training.parts import outlines
from rendscope.training.parts.job import Cut, Job, Landing
from rendscope.training.parts.outlines import points_of, polygon, rounded
from rendscope.training.parts.volumes import Frame, Volume

# Through cuts first, as in the public data sets.
FACE_CUTS = (
    "through_hole",
    "triangular_passage",
    "rectangular_passage",
    "6sides_passage",
    "blind_hole",
    "triangular_pocket",
    "rectangular_pocket",
    "6sides_pocket",
    "circular_end_pocket",
    "Oring",
    "unknown",
)


def add_face_cut(job: Job, label: str, landing: Landing | None = None, fill: float = 0) -> None:
    """With a `fill`, it is centred on the landing and takes that share of it."""
    rng, careless = job.rng, job.chance(0.08 if job.real else 0.2)
    for attempt in range(8):
        if not (side := landing or job.pick_landing()):
            return
        room = np.array([side.width, side.height])
        if fill:
            sizes = room * fill
        elif job.real:
            largest = job.spread(0.03, 0.45) if label.endswith("hole") else job.spread(0.1, 0.9)
            sizes = np.minimum(0.92 * room, largest * np.sqrt(room.prod()) * rng.uniform(0.3, 1.3, 2))
        elif job.chance(0.35):
            sizes = np.minimum(0.8 * room, 0.6 * job.size * rng.uniform(0.04, 0.2, 2))
        else:
            sizes = room * rng.uniform(0.06, 0.88 - 0.08 * attempt, 2)
        outline, islands = _outline(job, label, *sizes)
        turn = rng.uniform(0, 2 * np.pi) * (job.chance(0.2 if job.real else 0.03) and not fill)
        offset = (room - sizes) * rng.uniform(-0.46, 0.46, 2) * (not fill)
        if careless and not job.real and job.cuts and job.chance(0.6):  # so that it overlaps the last cut
            last = side.frame.axes[:2] @ (job.cuts[-1].volume.frame.origin - side.frame.origin)
            offset = (last + sizes * rng.uniform(-0.8, 0.8, 2)).clip(
                -0.48 * (room - sizes), 0.48 * (room - sizes)
            )
        frame, ring = side.frame.at(offset[0], offset[1], turn=turn), np.r_[1.06 * points_of(outline), 0]
        if (careless and job.is_flat(frame, ring[-1:])) or job.is_flat(frame, ring):
            break
    else:
        return
    solid, clear = job.thickness(frame, ring[-1:] if careless else ring)
    through = label.endswith(("passage", "through_hole"))
    through |= label in ("circular_end_pocket", "unknown") and job.chance(0.5 if job.real else 0.15)
    depth = (
        (clear if job.real and job.chance(0.7) else 2 * job.size)
        if through
        else solid * rng.uniform(0.08, 0.95)
    )
    if job.real and not through:
        depth = min(depth, sizes.min() * job.spread(0.5, 6))
    depth = max(depth, 0.003 * job.size)
    out = 0.002 * job.size
    volume = Volume(frame, outline, -depth, out, islands)
    if label.endswith("hole") and job.real:
        volume = drill(job, frame, outline[0, 0], depth, solid if through else 0)
    elif label == "unknown" and job.chance(0.2):
        volume = _odd_volume(job, volume, sizes.min() / 2)
    elif job.real and label != "Oring" and job.chance(0.12):
        volume = replace(volume, draft=-min(rng.uniform(0.015, 0.1), 0.03 * sizes.min() / depth))
    faces = 0 if through or volume.turned else len(outline) + 1
    job.cuts.append(Cut(label, volume, faces if len(outline) > 2 else 2 * (not through)))
    if not through and not volume.turned and label != "Oring":
        job.landings.append(Landing(frame.at(z=-depth), 2 * abs(ring.real).max(), 2 * abs(ring.imag).max()))
    if job.real and not fill and job.chance(0.55 if label.endswith("hole") else 0.2):
        _repeat(job, side, offset, sizes.max(), ring)


def _repeat(job: Job, side: Landing, offset: ndarray, size: float, ring: ndarray) -> None:
    """The last cut again: mirrored about the middle of its landing, in a row, or round a circle."""
    cut, first, count = job.cuts[-1], complex(*offset), job.rng.integers(2, 8)
    step = size * job.rng.uniform(1.3, 3) * 1j ** job.rng.integers(4)
    patterns = (
        [-first, first.conjugate(), -first.conjugate()],
        [first + step * number for number in range(1, count)],
        [first * np.exp(2j * np.pi * number / count) for number in range(1, count)],
    )
    for place in patterns[job.rng.integers(3)]:
        frame = replace(cut.volume.frame, origin=side.frame.at(place.real, place.imag).origin)
        if job.is_flat(frame, ring):
            job.cuts.append(replace(cut, volume=cut.volume.moved(frame)))


def drill(job: Job, frame: Frame, mouth: float, depth: float, wall: float) -> Volume:
    """A hole with whatever a machinist may add to it. `wall` is the thickness that a through hole crosses."""
    rng, out, length = job.rng, 0.002 * job.size, wall or depth
    profile, radius, z = [(0.0, out), (mouth, out)], mouth, 0.0
    for kind in rng.permutation(["sink", "bore", "bore"])[: rng.choice(4, p=[0.45, 0.35, 0.15, 0.05])]:
        narrower = radius * rng.uniform(0.5, 0.93 if kind == "sink" else 0.8)
        lower = z - length * rng.uniform(0.1, 0.3) * (kind == "bore" or (z < 0 and job.chance(0.5)))
        taper = (radius - narrower) / np.tan(np.radians(rng.choice([30, 41, 45, 45, 59])))
        taper *= kind == "sink" or job.chance(0.2)
        if lower - taper > -0.75 * length:
            profile += [(radius, lower), (narrower, lower - taper)]
            radius, z = narrower, lower - taper
    if wall and depth < 1.5 * wall and job.chance(0.15):
        profile += [(radius, -0.8 * wall), (1.4 * radius, -0.8 * wall)]
        radius *= 1.4
    tip = radius * np.tan(np.radians(31)) * (not wall and job.chance(0.6))
    tip = tip if tip < 0.6 * (depth + z) else 0
    end = radius * (rng.uniform(0.85, 0.98) if job.chance(0.04) else 1)
    return Volume(frame, polygon([*profile, (end, tip - depth), (0, -depth)]))


def _odd_volume(job: Job, volume: Volume, radius: float) -> Volume:
    """A dimple, a bare cone, or an ellipse."""
    out, depth = volume.high, min(-volume.low, radius * job.rng.uniform(0.3, 1))
    if job.chance(0.4):
        return replace(
            volume, outline=outlines.circle(radius), islands=(), stretch=job.rng.uniform(0.4, 0.85)
        )
    bulge = np.tan(np.arctan(depth / radius) / 2) * job.chance(0.7)
    return Volume(volume.frame, np.array([(0, -depth, bulge), (radius, 0, 0), (radius, out, 0), (0, out, 0)]))


def _outline(job: Job, label: str, width: float, height: float) -> tuple[ndarray, tuple[ndarray, ...]]:
    """Centred, with any islands that stay."""
    rng, radius = job.rng, min(width, height) / 2
    corner = radius * job.spread(0.08, 0.8) * (job.real and job.chance(0.6))
    match label.split("_")[0]:
        case "through" | "blind":
            return outlines.circle(radius), ()
        case "Oring":
            return outlines.circle(radius), (outlines.circle(radius * rng.uniform(0.25, 0.93)),)
        case "6sides":
            return outlines.regular(6, radius, rng.choice([0, np.pi / 2, rng.random()])), ()
        case "triangular":
            turn = rng.choice([np.pi / 2 * rng.integers(4), rng.uniform(0, 7)])
            even = outlines.regular(3, radius, turn)
            uneven = outlines.star(radius, turn + np.arange(3) * 2 * np.pi / 3 + rng.uniform(-0.75, 0.75, 3))
            return rounded(even if job.chance(0.4) else uneven, corner / 4), ()
        case "rectangular":
            island = (
                outlines.circle(radius / 3) if job.chance(0.5) else outlines.centred(width / 3, height / 3)
            )
            has_island = job.real and label.endswith("pocket") and job.chance(0.08)
            return rounded(outlines.centred(width, height), corner), (island,) if has_island else ()
        case "circular":
            slot = outlines.obround(max(width, height), 2 * radius * rng.uniform(0.4, 0.97))
            return (slot if width > height else np.column_stack([-slot[:, 1], slot[:, 0], slot[:, 2]])), ()
    return _odd_outline(job, width, height, corner), ()


def _odd_outline(job: Job, width: float, height: float, corner: float) -> ndarray:
    rng, radius = job.rng, min(width, height) / 2
    a, b = rng.uniform(-0.6, 0.6, 2)
    match rng.integers(8):
        case 0:  # an L
            corners = [(-1, -1), (1, -1), (1, b), (a, b), (a, 1), (-1, 1)]
        case 1:  # a T
            corners = [(-1, -1), (1, -1), (1, b), (0.4, b), (0.4, 1), (-0.4, 1), (-0.4, b), (-1, b)]
        case 2:  # a trapezium
            corners = [(-1, -1), (1, -1), (0.7 * abs(a), 1), (-0.7 * abs(b) - 0.2, 1)]
        case 3:
            return outlines.regular(rng.choice([5, 7, 8, 12]), radius)
        case 4:  # a spline, or a driver's cross
            lobes = rng.choice([4, 6, 8])
            teeth = outlines.star(
                radius * np.resize([1, 1, 0.6, 0.6], 4 * lobes), np.arange(4 * lobes) * np.pi / 2 / lobes
            )
            return rounded(teeth, corner / 3)
        case 5:  # a curved slot, or a sector
            inner, sweep, ends = rng.uniform(0.4, 0.8), rng.uniform(0.5, 2), float(job.chance(0.7))
            sector = outlines.star(radius * np.array([1, 1, inner, inner]), [0, sweep, sweep, 0])
            sector[:, 2] = np.tan(sweep / 4), ends, -np.tan(sweep / 4), ends
            return sector
        case _:
            return rounded(outlines.irregular(rng, int(rng.integers(5, 11)), radius), corner / 2)
    return rounded(polygon(np.array(corners) * [width / 2, height / 2]), corner / 2)
