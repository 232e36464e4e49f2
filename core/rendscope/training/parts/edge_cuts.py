"""Steps, slots and chamfers: the cuts that open onto the edge of a block."""

import numpy as np
from numpy import ndarray

from rendscope.training.parts.job import Cut, Job, Landing
from rendscope.training.parts.outlines import QUARTER, points_of, polygon, rectangle, rounded
from rendscope.training.parts.volumes import Volume

# With the number of faces that each has, in the order in which the public data sets cut them.
EDGE_CUTS = {
    "chamfer": 1,
    "rectangular_through_step": 2,
    "2sides_through_step": 3,
    "slanted_through_step": 2,
    "triangular_blind_step": 2,
    "circular_blind_step": 2,
    "rectangular_blind_step": 3,
    "triangular_through_slot": 2,
    "rectangular_through_slot": 3,
    "circular_through_slot": 1,
    "rectangular_blind_slot": 4,
    "v_circular_end_blind_slot": 4,
    "h_circular_end_blind_slot": 4,
    "unknown": 4,
}


def add_edge_cut(job: Job, label: str) -> None:
    rng, careless = job.rng, job.chance(0.15 if job.real else 0.3)
    for attempt in range(8):
        if not (side := job.pick_landing(edged=True)):
            return
        quarter = rng.integers(4)
        width, height = (side.height, side.width) if quarter % 2 else (side.width, side.height)
        frame = side.frame.at(turn=quarter * np.pi / 2).at(-width / 2, -height / 2)
        largest = job.spread(0.08, 0.9) if job.real else 0.9 - 0.05 * attempt
        outline = _outline(job, label, width, height, largest)
        through = label.endswith("through_slot") or label in ("chamfer", "unknown")
        depth = side.depth + 0.01 * job.size if through else side.depth * rng.uniform(0.06, 0.92)
        # What lies within the block must still be mostly there, or the cut is not what its label says.
        points = points_of(outline)
        ring = _within(points, width, height, 0.01)
        levels = -np.linspace(0.03, 0.97, 4)[:, None] * min(depth, side.depth)
        # On the floor of an earlier cut, only some of the edges are open.
        beyond = points[~np.isclose(_within(points, width, height, 0), points)]
        if job.solid(frame.place(beyond, levels)).any():
            continue
        there = job.solid(frame.place(ring, levels))
        if there.mean() >= (0.4 if careless else rng.choice([0.6, 0.8, 0.999])) and there.any(0).mean() > 0.8:
            break
    else:
        return
    volume = Volume(frame, outline, -depth, 0.01 * job.size)
    job.cuts.append(Cut(label, volume, EDGE_CUTS[label]))
    ring = _within(points, width, height, 0)
    low, span = complex(ring.real.min(), ring.imag.min()), complex(np.ptp(ring.real), np.ptp(ring.imag))
    if job.real and "slot" in label and job.chance(0.3):
        for number in range(1, rng.integers(2, 6)):
            if low.real + (shift := number * span.real * 1.7) + 1.2 * span.real < width:
                job.cuts.append(Cut(label, volume.moved(frame.at(shift)), EDGE_CUTS[label]))
    middle = low + span / 2
    # In the public data sets, steps and slots also start from the faces of earlier ones.
    nests = label.startswith("rectangular") and not job.real
    if not through:
        floor = frame.at(middle.real, middle.imag, -depth)
        job.landings.append(Landing(floor, span.real, span.imag, nests * (side.depth - depth)))
    if label.startswith("rectangular"):
        depth = min(depth, side.depth)
        wall = frame.of(
            frame.at(middle.real, outline[:, 1].max(), -depth / 2).origin, frame.axes[0], -frame.axes[1]
        )
        job.landings.append(Landing(wall, span.real, depth, nests * (height - span.imag)))


def _within(points: ndarray, width: float, height: float, margin: float) -> ndarray:
    x, y = (np.array([margin, 1 - margin]) * side for side in (width, height))
    return points.real.clip(*x) + 1j * points.imag.clip(*y)


def _outline(job: Job, label: str, width: float, height: float, largest: float) -> ndarray:
    """On a side that spans (0, 0) to (width, height). It opens onto y = 0, and runs past the edges that it takes."""
    rng, out, shorter = job.rng, 0.01 * job.size, min(width, height)
    x, y, other = rng.uniform(0.1 * largest, largest, 3) * [width, height, height]
    if job.real and job.chance(0.6):
        x, y = np.minimum(rng.uniform(0.2, 1, 2) * largest * shorter * [2, 1], [0.9 * width, 0.9 * height])
    left, radius = (width - x) * rng.uniform(0.08, 0.92), min(x / 2, y)
    corner = min(x, y) * rng.uniform(0.08, 0.45) * (job.real and job.chance(0.45))
    match label:
        case "chamfer" | "triangular_blind_step":
            if job.chance(0.7 if label == "chamfer" else 0.1):
                x = y = min(x, y)
            return polygon([(-out, -out), (x, -out), (x, 0), (0, y), (-out, y)])
        case "rectangular_through_step":
            return rectangle(-out, -out, width + out, y)
        case "slanted_through_step":
            return polygon(
                [(-out, -out), (width + out, -out), (width + out, y), (width, y), (0, other), (-out, other)]
            )
        case "2sides_through_step":
            sides, apex = sorted([y, other], reverse=job.chance(0.3))
            apex += np.sign(apex - sides) * 0.03 * height * (apex > 0.05 * height)
            far = sides * (1 if job.chance(0.6) else rng.uniform(0.5, 1))
            middle = width * (0.5 if job.chance(0.6) else rng.uniform(0.2, 0.8))
            edge = [(width + out, far), (width, far), (middle, apex), (0, sides), (-out, sides)]
            return polygon([(-out, -out), (width + out, -out), *edge])
        case "circular_blind_step":
            r = min(x, y)
            return np.array([(-out, -out, 0), (r, -out, 0), (r, 0, QUARTER), (0, r, 0), (-out, r, 0)])
        case "rectangular_blind_step":
            return rounded(rectangle(-out, -out, x, y), [0, 0, corner, 0])
        case "triangular_through_slot":
            apex = left + x * (0.5 if job.chance(0.5) else rng.uniform(0.05, 0.95))
            return polygon([(left, 0), (left, -out), (left + x, -out), (left + x, 0), (apex, y)])
        case "rectangular_through_slot" | "rectangular_blind_slot":
            return rounded(rectangle(left, -out, left + x, y), [0, 0, corner, corner])
        case "circular_through_slot" | "v_circular_end_blind_slot":
            radius *= 0.8 if label[0] == "v" else 1
            straight = y - radius if label[0] == "v" or (job.real and job.chance(0.5)) else 0
            bulge, right = 1 if straight or job.chance(0.6) else rng.uniform(0.3, 1), left + 2 * radius
            return np.array(
                [(left, -out, 0), (right, -out, 0), (right, straight, bulge), (left, straight, 0)]
            )
        case "h_circular_end_blind_slot":
            r = min(y, x * rng.uniform(0.1, 0.47))
            top = [(left + x, 0, QUARTER), (left + x - r, r, 0), (left + r, r, QUARTER), (left, 0, 0)]
            return np.array([(left, -out, 0), (left + x, -out, 0), *top])
    neck, shoulder = x * rng.uniform(0.15, 0.3), y * rng.uniform(0.3, 0.6)
    half = [(neck, -out), (neck, shoulder), (x / 2, shoulder), (x / 2, y)]  # a T slot
    if job.chance(0.5):
        half = [(neck, -out), (neck, 0), (x / 2, y)]  # a dovetail
    return polygon([(left + x / 2 + side * u, v) for side in (1, -1) for u, v in half[::side]])
