"""Generated machine parts: plates, turned stock, brackets, blocks and balls, with holes, pockets and slots.

Lengths are shares of the stock's size, which is about 1.
"""

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold
from numpy.random import Generator

_SEGMENTS = 40
_THROUGH = 4.0


def _between(rng: Generator, low: float, high: float) -> float:
    """Evenly on a logarithmic scale."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _disc(radius: float, sides: int = _SEGMENTS) -> CrossSection:
    return CrossSection.circle(radius, sides)


def _rectangle(width: float, height: float, corner: float = 0) -> CrossSection:
    corner = min(corner, 0.499 * min(width, height))
    inner = CrossSection.square((width - 2 * corner, height - 2 * corner), True)
    return inner.offset(corner, JoinType.Round, 2, 32) if corner else inner


def _shape(rng: Generator, width: float, height: float) -> CrossSection:
    """A simple centred profile of about this size."""
    kind, least = rng.random(), min(width, height)
    if kind < 0.35:
        return _disc(least / 2)
    if kind < 0.85:
        return _rectangle(width, height, least * rng.choice([0, 0, 0.06, 0.15, 0.3, 0.5]))
    if kind < 0.92:
        return _disc(least / 2, int(rng.choice([3, 6, 6, 8])))
    corners = rng.uniform(-0.4, 0.4, (rng.integers(4, 7), 2)) * (width, height)
    return CrossSection.hull_points(corners).offset(0.1 * least, JoinType.Round, 2, 24)


def _repeated(rng: Generator, solid: Manifold, width: float, height: float, size: float) -> Manifold:
    """Somewhere on a face: alone, on a circle, mirrored, or in a row."""
    kind, room = rng.random(), np.maximum(0, np.array([width, height]) / 2 - 0.7 * size)
    x, y = room * rng.choice([-1, 1], 2) * rng.random(2) ** 0.5
    if kind < 0.3:
        count, radius = rng.choice([2, 3, 4, 4, 6, 6, 8, 12]), room.min() * rng.uniform(0.55, 1)
        angles = (np.arange(count) + rng.choice([0, 0.5])) * 2 * np.pi / count
        places = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    elif kind < 0.7:
        y *= rng.random() < 0.8
        places = np.array([[x, y], [-x, y], [x, -y], [-x, -y]])[: rng.choice([2, 4]) if y else 2]
    elif kind < 0.8:
        places = np.linspace([-x, y], [x, y], int(np.clip(abs(x) / size, 1, 6)))
    else:
        places = np.array([[x, y]]) * (rng.random(2) < 0.6)
    copies = [solid.translate((*place, 0)) for place in places]
    return sum(copies[1:], copies[0])


def _outline(rng: Generator) -> CrossSection:
    width, height = 1.0, float(rng.choice([1, _between(rng, 0.25, 1), rng.uniform(0.5, 1)]))
    outline = _shape(rng, width, height)
    for _ in range(rng.choice([0, 0, 1, 1, 2, 3])):
        left, low, right, high = outline.bounds()
        reach, kind = min(right - left, high - low), rng.random()
        if kind < 0.45:
            # An arm or a tab, from the middle outwards.
            length, breadth = rng.uniform(0.5, 1.3) * reach, reach * min(1, rng.uniform(0.35, 1.3))
            arm = _rectangle(length, breadth, breadth * rng.choice([0, 0, 0.1, 0.5])).translate(
                (length / 2, 0)
            )
            arm = arm.rotate(float(rng.choice([0, 0, 0, 90, 90, 30, 45, 60])))
            outline += arm + arm.rotate(180) if rng.random() < 0.25 else arm
        else:
            x, y = rng.permutation([1, rng.choice([0, 1, rng.random()])]) * (right, high)
            piece = _shape(rng, *reach * rng.uniform(0.15, 0.6, 2)).translate((x, y))
            for normal in ((1, 0), (0, 1)):
                piece += piece.mirror(normal) if rng.random() < 0.6 else piece
            outline = outline + piece if kind < 0.6 else outline - piece
    return outline


def _plate(rng: Generator) -> Manifold:
    outline, thickness = _outline(rng), _between(rng, 0.015, 0.3)
    part = outline.extrude(thickness)
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        height, size = _between(rng, 0.02, 0.5), rng.uniform(0.25, 0.9)
        kind = rng.random()
        if kind < 0.4:
            boss = _shape(rng, size, size * rng.uniform(0.6, 1)).extrude(thickness + height)
        elif kind < 0.7:
            boss = _shape(rng, size / 2, size / 2).extrude(thickness + height / 3)
            boss = _repeated(rng, boss, 1, 1, size / 2)
        else:
            boss = Manifold.cube((2, 2, thickness + height)).translate((rng.uniform(-0.1, 0.45), -1, 0))
        boss ^= outline.extrude(1)
        part += boss.translate((0, 0, -height * (rng.random() < 0.3) * (kind < 0.4)))
    return part


def _turned(rng: Generator) -> Manifold:
    """Shafts, bushes, flanges, cups and pulleys."""
    length = _between(rng, 0.08, 2.5)

    def profile(radii: np.ndarray) -> CrossSection:
        heights = np.concatenate([[0], np.sort(rng.random(len(radii) - 1)), [1]]) * length
        ends = np.where(rng.random(len(radii)) < 0.15, np.roll(radii, -1), radii)
        side = np.column_stack([np.column_stack([radii, ends]).ravel(), heights.repeat(2)[1:-1]])
        return CrossSection.even_odd([np.vstack([[0, 0], side, [0, length]])])

    radii = rng.uniform(0.4, 1, rng.integers(1, 5))
    radii *= 0.5 / radii.max()
    outer, kind = profile(radii), rng.random()
    if kind < 0.45:
        bore = profile(np.sort(rng.uniform(0.25, 0.93, rng.integers(1, 3))) * radii.min())
        outer -= bore.translate((0, length * rng.uniform(0.05, 0.6) * (rng.random() < 0.25)))
    elif kind < 0.8:
        wall = _between(rng, 0.02, 0.12)
        mouth = CrossSection.square((radii[-1], 1)).translate((0, length - 0.01))
        whole = outer + mouth
        outer -= (whole + whole.mirror((1, 0))).offset(-wall, JoinType.Miter)
        if rng.random() < 0.6:
            outer -= _rectangle(2 * radii[0] * rng.uniform(0.2, 0.85), 4 * wall)
    part = outer.revolve(_SEGMENTS)
    if rng.random() < 0.3:
        thickness, size = _between(rng, 0.04, 0.2), rng.uniform(1.05, 1.7)
        end = int(rng.choice([0, -1]))
        flange = _shape(rng, size, size * rng.choice([1, rng.uniform(0.7, 1)])) - _disc(0.97 * radii[end])
        part += flange.extrude(thickness).translate((0, 0, -end * (length - thickness)))
    return part


def _bracket(rng: Generator) -> Manifold:
    """Plates at right angles, as an L, a T or a U."""
    base, thickness = _outline(rng).extrude(_between(rng, 0.04, 0.2)), _between(rng, 0.04, 0.2)
    left, low, _, right, high, _ = base.bounding_box()
    width, height = (high - low) * min(1, rng.uniform(0.6, 1.3)), rng.uniform(0.4, 1.1)
    foot = _rectangle(width * rng.uniform(0.6, 1), height / 2).translate((0, -height / 4))
    face = _shape(rng, width, height) + foot
    if rng.random() < 0.7:
        face -= _disc(min(width, height) * rng.uniform(0.1, 0.35))
    wall = face.translate((0, height / 2)).extrude(thickness).rotate((90, 0, 90))
    place = rng.choice([left, left, left + rng.uniform(0, 0.5) * (right - left)])
    part = base + wall.translate((place, 0, 0))
    if rng.random() < 0.3:
        part += wall.translate((right - thickness, 0, 0))
    elif rng.random() < 0.4:
        corners = np.array(
            [[place, 0], [right * rng.uniform(0.2, 1), 0], [place, height * rng.uniform(0.3, 0.8)]]
        )
        rib = CrossSection.hull_points(corners).extrude(thickness / 2).rotate((90, 0, 0))
        for y in (0,) if rng.random() < 0.5 else (-0.4 * width, 0.4 * width):
            part += rib.translate((0, y + thickness / 4, 0))
    return part


def _block(rng: Generator) -> Manifold:
    """Boxes and cylinders put together, or a housing."""
    if rng.random() < 0.35:
        outline, height = _shape(rng, 1, rng.uniform(0.4, 1)), _between(rng, 0.15, 1.5)
        wall = _between(rng, 0.02, 0.12)
        hollow = outline.offset(-wall, JoinType.Miter).extrude(_THROUGH)
        return outline.extrude(height) - hollow.translate((0, 0, wall if rng.random() < 0.7 else -1))
    part, cornered = Manifold(), rng.random() < 0.6
    for _ in range(rng.integers(1, 5)):
        sides = rng.uniform(0.1, 1, 3) * np.where(rng.random(3) < 0.3, 0.4, 1)
        if cornered:
            part += Manifold.cube(sides.tolist())
        else:
            piece = _shape(rng, *sides[:2]).extrude(sides[2]).translate((0, 0, -sides[2] / 2))
            place = rng.uniform(-0.3, 0.3, 3) * (rng.random(3) < 0.5)
            part += piece.rotate((90 * rng.integers(0, 2, 3)).tolist()).translate(place.tolist())
    return part


def _rounded(rng: Generator) -> Manifold:
    """Balls, domes, bowls and capsules, whose outlines are all that is drawn of them."""
    ball, kind = Manifold.sphere(0.5, _SEGMENTS), rng.random()
    if kind < 0.2:
        ball = Manifold.batch_hull([ball, ball.translate((0, 0, rng.uniform(0.2, 2)))])
    elif kind < 0.4:
        if kind < 0.33:
            ball -= ball.scale([rng.uniform(0.8, 0.95)] * 3)
        ball = ball.trim_by_plane((0, 0, -1), rng.uniform(-0.35, 0.1))
    elif kind < 0.55:
        ball += _disc(rng.uniform(0.08, 0.3)).extrude(rng.uniform(0.55, 1.3))
    return ball.scale(np.exp(rng.normal(0, 0.3, 3) * (rng.random(3) < 0.4)).tolist())


def _cut(rng: Generator, part: Manifold, first: bool) -> Manifold:
    """One feature, or a pattern of them, from above."""
    low, high = np.reshape(part.bounding_box(), (2, 3))
    width, height, depth = high - low
    least, kind = min(width, height), rng.random()

    def prism(profile: CrossSection, deep: float) -> Manifold:
        return profile.extrude(deep + 0.01).translate((0, 0, -deep))

    def how_deep(through: float) -> float:
        # The deeper the stock is for its face, the more holes stop short.
        through *= 1 if depth < least else 0.5
        return _THROUGH if rng.random() < through else min(depth, 1.5 * least) * rng.uniform(0.15, 0.85)

    if kind < (0.5 if first else 0.1):
        size = least * rng.uniform(0.25, 0.75)
        profile = _disc(size / 2) if rng.random() < 0.65 else _shape(rng, size * rng.uniform(1, 1.5), size)
        tool = prism(profile, how_deep(0.8))
        if rng.random() < 0.25:
            tool += prism(profile.offset(size * rng.uniform(0.03, 0.15)), depth * rng.uniform(0.1, 0.7))
    elif kind < 0.75:
        size = min(0.6 * least, _between(rng, 0.025, 0.13))
        tool = prism(_disc(size / 2, 20), how_deep(0.9))
        if rng.random() < 0.35:
            tool += prism(_disc(0.9 * size, 20), min(depth * rng.uniform(0.2, 0.6), 2 * size))
        tool = _repeated(rng, tool, width, height, 1.5 * size)
    elif kind < 0.92:
        across, along = width * rng.uniform(0.08, 0.4), height * rng.uniform(0.1, 0.65)
        tool = _repeated(rng, prism(_shape(rng, across, along), how_deep(0.65)), width, height, across)
    else:
        tool = prism(_rectangle(width * rng.uniform(0.1, 0.6), _THROUGH), depth * rng.uniform(0.1, 0.7))
        tool = tool.translate((width / 2 * rng.choice([-1, 0, 0, 1]), 0, 0))
    # Features are centred on the stock's own axis if it has one, and else on its box.
    on_axis = (low[:2] < -0.1).all() and (high[:2] > 0.1).all() and rng.random() < 0.8
    x, y = (0, 0) if on_axis else (low + high)[:2] / 2
    return part - tool.translate((x, y, high[2]))


def make_part(rng: Generator) -> Manifold:
    """It may be empty, or in pieces."""
    if rng.random() < 0.13:
        return _rounded(rng)
    part = (_plate, _turned, _bracket, _block)[rng.choice(4, p=[0.42, 0.23, 0.15, 0.2])](rng)
    for number in range(rng.choice([0, 1, 2, 2, 3, 3, 4, 5])):
        if part.is_empty():
            break
        x, y = [(0, 0), (180, 0), (90, 0), (0, 90)][rng.choice(4, p=[0.7, 0.14, 0.08, 0.08])]
        part = _cut(rng, part.rotate((x, y, 0)), number == 0).rotate((-x, -y, 0))
    return part
