"""What parts are cut from: blocks, plates, brackets and turned stock."""

from dataclasses import replace

import numpy as np
from numpy import ndarray

from rendscope.training.parts import outlines
from rendscope.training.parts.face_cuts import add_face_cut, drill
from rendscope.training.parts.job import Cut, Job, Landing
from rendscope.training.parts.outlines import points_of, polygon, rounded
from rendscope.training.parts.volumes import WORLD, Frame, Volume


def block(job: Job, sizes: ndarray) -> None:
    outline = outlines.centred(*sizes[:2])
    if job.real and job.chance(0.3):
        outline, job.round_corners = rounded(outline, sizes[:2].min() * job.spread(0.03, 0.3)), True
    job.blank.append(Volume(WORLD, outline, -sizes[2] / 2, sizes[2] / 2))
    job.add_block(WORLD, sizes)


def plate(job: Job) -> None:
    """Makes a plate with any outline: a link, a flange, a cam or a gear."""
    rng, radius, thickness = job.rng, job.size / 2.2, job.size * job.spread(0.015, 0.4)
    stretch, centres, radii = 1.0, np.zeros(0, complex), np.zeros(0)
    match rng.integers(6):
        case 0 | 1:
            count = rng.integers(2, 5)
            centres = (
                0.65
                * radius
                * np.exp(2j * np.pi * (np.arange(count) + rng.uniform(-0.1, 0.1, count)) / count)
            )
            radii = radius * rng.uniform(0.15, 0.4, count if job.chance(0.5) else 1) * np.ones(count)
            outline = outlines.belt(centres, radii)
        case 2:
            teeth, root = rng.integers(8, 18), rng.uniform(0.75, 0.9)
            angles = (np.arange(teeth)[:, None] + [0, 0.2, 0.45, 0.65]).ravel() * 2 * np.pi / teeth
            outline = outlines.star(radius * np.resize([root, 1, 1, root], 4 * teeth), angles)
            outline[:, 2] = np.resize([0.1, 0.02, 0.1, rng.choice([0.02, -0.5])], 4 * teeth) * job.chance(0.7)
        case 3:  # a lug, or a bar with one round end
            outline = outlines.centred(radius * rng.uniform(0.4, 1.2), radius * rng.uniform(0.4, 1))
            outline[[1, 3], 2] = rng.choice([1, 0.4]), rng.choice([0, 1])
        case 4:
            outline, stretch = outlines.circle(radius), rng.uniform(0.4, 0.9)
            if job.chance(0.6):
                outline, stretch = outlines.regular(rng.choice([3, 6, 6, 6, 8]), radius), 1
        case _:
            outline = outlines.irregular(rng, int(rng.integers(5, 12)), radius)
            outline[:, 2] = rng.uniform(-0.2, 0.3, len(outline)) * (rng.random(len(outline)) < 0.3)
            if job.chance(0.5):
                outline, job.round_corners = rounded(outline, radius * job.spread(0.03, 0.12)), True
    draft = rng.uniform(0.02, 0.08) * (stretch == 1 and len(outline) < 20 and job.chance(0.15))
    job.blank.append(Volume(WORLD, outline, -thickness, 0, draft=draft, stretch=stretch))
    across = 2 * abs(outline[:, :2]).max()
    job.landings += [Landing(WORLD, across, across), Landing(_underside(WORLD, thickness), across, across)]
    for centre, size in zip(centres, radii):
        eye = Landing(WORLD.at(centre.real, centre.imag), 2 * size, 2 * size)
        add_face_cut(
            job, "through_hole", add_boss(job, eye, 0.8) if job.chance(0.3) else eye, rng.uniform(0.3, 0.7)
        )
    if job.chance(0.4):
        add_face_cut(job, "through_hole", job.landings[0], rng.uniform(0.1, 0.6))


def _underside(frame: Frame, depth: float) -> Frame:
    return Frame.of(frame.at(z=-depth).origin, frame.axes[0], -frame.axes[2])


def bracket(job: Job) -> None:
    """Bent sheet and rolled sections. Their walls are of one thickness, which tells them from a stepped block."""
    rng, size = job.rng, job.size
    a, b, c = size * rng.uniform(0.2, 0.55, 3)
    thick, length = min(a, b, c) * job.spread(0.03, 0.2), size * job.spread(0.1, 0.7)
    if job.chance(0.25):  # a T or an I
        half = [(a / 2, 0), (a / 2, thick), (thick / 2, thick), (thick / 2, b)]
        half += [(a / 2, b), (a / 2, b + thick)] * job.chance(0.6)
        corners = np.array([complex(side * x, y) for side in (1, -1) for x, y in half[::side]])
        radii = (
            thick
            * rng.choice([0, 1, 2])
            * ((abs(corners.real) < thick) & ((corners.imag < b) | (len(half) > 4)))
        )
    else:
        bends = rng.choice([1, 1, 2, 2, 3, 4])
        turns = rng.choice([-1, 1], bends) * np.where(
            rng.random(bends) < 0.8, np.pi / 2, rng.uniform(0.4, 1.3, bends)
        )
        turns[2:] = (
            -np.sign(turns[0]) * abs(turns[2:]) if turns[0] * turns[-1] > 0 or bends > 2 else turns[2:]
        )
        turns[3:] *= -1
        steps = np.exp(1j * np.cumsum([0, *turns])) * np.resize([a, b, c], bends + 1) / max(1, bends / 2)
        path, along = np.cumsum([0, *steps]), steps / abs(steps)
        mitre = 1j * np.r_[along[0], 2 * along[1:] / (1 + along[1:] / along[:-1]), along[-1]] * thick / 2
        corners, inner = np.r_[path - mitre, (path + mitre)[::-1]], thick * rng.choice([0, 0.5, 1, 1, 2])
        outer = (inner + thick) * (inner > 0 and job.chance(0.75))
        radii = np.r_[0, np.where(turns > 0, outer, inner), 0, 0, np.where(turns > 0, inner, outer)[::-1], 0]
    outline = polygon(np.column_stack([corners.real, corners.imag]))
    job.blank.append(Volume(WORLD, rounded(outline, radii), -length / 2, length / 2))
    for start, end in zip(corners, np.roll(corners, -1)):
        if abs(end - start) > 3 * thick:
            middle, along = (start + end) / 2, (end - start) / abs(end - start)
            wall = Frame.of(
                [middle.real, middle.imag, 0], [along.real, along.imag, 0], [along.imag, -along.real, 0]
            )
            job.landings.append(Landing(wall, abs(end - start), length))


def add_boss(job: Job, landing: Landing | None = None, fill: float = 0) -> Landing | None:
    """A pad, a pin, a rib or a lug, which stays stock. Returns its top."""
    rng, side = job.rng, landing or job.pick_landing()
    if side is None:
        return None
    room = np.array([side.width, side.height])
    sizes = room * (fill or rng.uniform(0.05, 0.6, 2))
    frame, radius = side.frame.at(*(room - sizes) * rng.uniform(-0.45, 0.45, 2) * (not fill)), sizes.min() / 2
    shapes = [outlines.circle(radius)] * 3 + [outlines.centred(*sizes), outlines.regular(6, radius)]
    shapes += [rounded(outlines.centred(*sizes), radius / 3), outlines.obround(sizes[0], radius)]
    outline = shapes[0 if fill else rng.integers(len(shapes))]
    if not job.is_flat(frame, 1.05 * points_of(outline)):
        return landing
    height, sunk = min(0.4 * job.size, radius * job.spread(0.2, 5)), 0.002 * job.size
    if not fill and job.chance(0.25):
        x, upright = sizes[0] / 2, Frame.of(frame.origin, frame.axes[0], -frame.axes[1])
        profile = np.array(
            [(-x, -sunk, 0), (x, -sunk, 0), (x, height, rng.choice([0.4, 1])), (-x, height, 0)]
        )
        if job.chance(0.4):
            profile = polygon([(-x, -sunk), (x, -sunk), (x, height)])
        job.blank.append(Volume(upright, profile, -radius / 2, radius / 2))
        job.landings.append(Landing(upright.at(0, 0.8 * height, radius / 2), 2 * x, 2 * x))
        return None
    job.blank.append(
        Volume(frame, outline, -sunk, height, draft=min(0.06, 0.1 * radius / height) * job.chance(0.2))
    )
    job.landings.append(
        Landing(frame.at(z=height), *(2 * abs(points_of(outline).view(float).reshape(-1, 2)).max(0)))
    )
    return job.landings[-1]


def turned(job: Job) -> None:
    """Shafts, bushes, washers, pulleys and screws."""
    rng, slim = job.rng, job.spread(0.06, 12)
    length, radius = job.size * min(0.9, 0.9 * slim), job.size * min(0.45, 0.45 / slim)
    count = rng.choice([1, 2, 2, 2, 3, 3, 4, 5, 6])
    ends = np.cumsum([0, *(rng.dirichlet(np.full(count, 2)) * 0.85 + 0.15 / count)]) * length
    radii = rng.uniform(0.4, 1, count)
    radii = radius * (radii if job.chance(0.25) else np.r_[np.sort(radii[::2]), -np.sort(-radii[1::2])])
    rows, plain = [(0.0, 0.0, 0.0)], []
    for number, (size, low, high) in enumerate(zip(radii, ends, ends[1:])):
        kind = rng.choice(["plain", "taper", "barrel", "thread", "hexagon"], p=[0.67, 0.08, 0.08, 0.03, 0.14])
        if kind == "hexagon":
            job.blank.append(Volume(WORLD, outlines.regular(6, size * 1.2), low, high))
            for z, way in ((high, 1), (low, -1))[: rng.integers(3)]:  # the corners of a nut are turned off
                start, out = size * rng.uniform(0.9, 1.03), way * 0.001 * job.size
                drop = way * min(0.2 * size, 0.4 * (high - low))
                corners = [(start, z), (1.3 * size, z - drop), (1.3 * size, z + out), (start, z + out)]
                if size >= radii[max(0, number - 1) : number + 2].max():
                    job.cuts.append(Cut("chamfer", Volume(WORLD, polygon(corners[::way]))))
        if kind == "thread":
            rows += [
                (size * (1 - 0.12 * (n % 2)), z, 0) for n, z in enumerate(np.linspace(low, high, 13)[:-1])
            ]
        else:
            rows.append(
                (size, low, rng.uniform(-0.15, 0.4) * min(1, size / (high - low)) * (kind == "barrel"))
            )
        rows.append((size * (rng.uniform(0.5, 0.9) if kind == "taper" else 1), high, 0))
        plain += [number] if kind == "plain" else []
    dome = rows[-1][0] * rng.uniform(0.2, 1) * job.chance(0.15)
    rows[-1] = (*rows[-1][:2], np.tan(np.arctan(dome / rows[-1][0]) / 2))
    job.blank.append(Volume(WORLD, np.array([*rows, (0, length + dome, 0)])))
    top, bottom = WORLD.at(z=length + dome), _underside(WORLD, 0)
    job.landings += [Landing(WORLD.at(z=z), 2 * r, 2 * r) for z, r in zip(ends[1:], radii)]
    job.landings += [Landing(_underside(WORLD, -z), 2 * r, 2 * r) for z, r in zip(ends, radii)]

    if job.chance(0.5):
        bore = radii.min() * rng.uniform(0.25, 0.9)
        job.cuts.append(Cut("through_hole", drill(job, top, bore, 1.05 * (length + dome), length)))
        inner = job.cuts[-1].volume.outline[-2, 0]
        if job.chance(0.15):
            key = outlines.rectangle(0, -inner / 4, 1.25 * inner, inner / 4)
            job.cuts.append(Cut("rectangular_through_slot", Volume(WORLD, key, -0.1, 1.1 * length + dome), 3))
        elif job.chance(0.2):
            job.cuts.append(
                Cut(
                    "Oring",
                    _groove(job, 0.1 * inner, min(1.2 * inner, 0.95 * radii.min()), 0, 0.25 * length),
                    3,
                )
            )
    else:
        for end, size in ((top, radii[-1]), (bottom, radii[0])):
            _cut_end(job, end, size, length)
    for number in plain:
        _cut_side(job, radii[number], ends[number], ends[number + 1])


def _groove(job: Job, inner: float, outer: float, low: float, high: float) -> Volume:
    width = min((high - low) * 0.4, outer * job.spread(0.04, 0.5))
    start = low + (high - low - width) * job.rng.uniform(0.1, 0.9)
    return Volume(WORLD, outlines.rectangle(inner, start, outer, start + width))


def _cut_end(job: Job, end: Frame, radius: float, length: float) -> None:
    """A socket, a driver's slot, a centre hole or a face groove."""
    rng, out = job.rng, 0.01 * job.size
    depth, size = min(0.4 * length, radius * rng.uniform(0.3, 1.2)), radius * rng.uniform(0.3, 0.75)
    match rng.integers(9):
        case 0 | 1:
            job.cuts.append(Cut("6sides_pocket", Volume(end, outlines.regular(6, size), -depth, out)))
            if job.chance(0.5):  # broached into a drilled hole
                point = polygon([(0, -depth - 0.5 * size), (0.85 * size, -depth), (0.85 * size, 0), (0, 0)])
                job.cuts.append(Cut("same", Volume(end, point)))
        case 2:
            slot = outlines.centred(3 * radius, radius * rng.uniform(0.15, 0.4))
            job.cuts.append(Cut("rectangular_through_slot", Volume(end, slot, -depth / 2, out), 3))
        case 3:
            job.cuts.append(Cut("blind_hole", drill(job, end, size, depth, 0)))
        case 4:
            add_face_cut(job, "Oring", Landing(end, 2 * radius, 2 * radius), rng.uniform(0.5, 0.9))


def _cut_side(job: Job, radius: float, low: float, high: float) -> None:
    """A groove, a keyway or a cross hole."""
    rng, span = job.rng, high - low
    side = Frame.of([radius, 0, (low + high) / 2], [0, 0, 1], [1, 0, 0])
    width = min(radius * rng.uniform(0.3, 0.7), 0.4 * span)
    match rng.integers(9):
        case 0 | 1:
            groove = _groove(job, radius * rng.uniform(0.7, 0.95), 1.3 * radius, low, high)
            if job.chance(0.3):
                groove = replace(groove, outline=rounded(groove.outline, np.ptp(groove.outline[:, 1]) / 5))
            job.cuts.append(Cut("Oring", groove, 3))
        case 2:
            keyway = outlines.obround(span * rng.uniform(0.5, 0.85), width)
            job.cuts.append(Cut("circular_end_pocket", Volume(side, keyway, -0.6 * width, 0.1 * radius), 5))
        case 3:
            job.cuts.append(
                Cut("through_hole", Volume(side, outlines.circle(width / 2), -2.2 * radius, 0.1 * radius))
            )
        case 4 if not job.cuts:
            job.cuts.append(Cut("blind_hole", drill(job, side, width / 2, radius, 0), 2))
