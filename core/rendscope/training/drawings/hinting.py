"""Blocks, layers, pens and names for generated drawings, and how real files lack them or get them wrong."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array, hstack

from rendscope.geometry.curves import enclosing
from rendscope.hypergraph.hints import Hints
from rendscope.hypergraph.vocabulary import TOPICS
from rendscope.training.drawings.plan import Pen, Scene

_SANITARY = ("toilet", "urinal", "bidet", "sink", "bathtub", "shower")
_OWN_LAYER = ("door", "window", "wall", "stairs", "lift", "plant", "car")
_ONE_LEAF = 1.2  # metres
_NEVER_BLOCKS = ("wall", "threshold", "annotation")
# Things that follow each other in a scene and are often saved as one block.
_SETS = {"table": 1, "chair": 1, "sofa": 1, "ornament": 1, "sink": 2, "stove": 2, "cupboard": 2, "bed": 2}


def _bit(name: str) -> int:
    return 1 << TOPICS.index(name if name in TOPICS else "other")


def invented(scene: Scene, rng: Generator) -> Hints:
    """As a tidy or a careless drafter might have filed the scene's things."""
    pen, names = Pen(rng), [name for name, _ in scene.things]
    kinds = sorted(set(names))
    sloppy, blocked, telling = pen.pick(0, 0, 0.15, 0.5), pen.pick(0.3, 0.8, 0.95), pen.pick(0.2, 0.7)
    topics = {kind: kind if kind in _OWN_LAYER else "furniture" for kind in kinds}
    topics |= dict.fromkeys(_SANITARY, pen.pick("sanitary", "sanitary", "furniture"))
    topics |= {"annotation": "other", "threshold": pen.pick("wall", "wall", "other")}
    topics["window"] = pen.pick("window", "window", "window", "door")
    topics = {
        kind: pen.pick(*topics.values()) if pen.chance(sloppy) else topic for kind, topic in topics.items()
    }
    layer = np.array([TOPICS.index(topics[name]) for name in names])
    said = np.array([_bit(topic) * pen.chance(0.8) for topic in TOPICS])

    is_block = {
        kind: kind not in _NEVER_BLOCKS and pen.chance(blocked / (1 + 2 * (kind == "stairs")))
        for kind in kinds
    }
    named = {kind: _bit(kind) * (is_block[kind] and pen.chance(telling)) for kind in kinds}
    member, in_sets = np.diag([is_block[name] for name in names]), pen.chance(0.3)
    if in_sets:
        family = np.array([_SETS.get(name, 0) for name in names])
        run = np.cumsum((np.diff(family, prepend=-1) != 0) | (np.array(names) == "table"))
        sets = (run[:, None] == np.unique(run)) & (family > 0)[:, None]
        member = np.hstack([member & ((family == 0) | pen.chance(0.5)), sets])
    words = np.column_stack([[named[name] for name in names], said[layer]])
    pens = rng.integers(pen.pick(2, 4, 30), size=len(TOPICS))[layer]
    thing = np.arange(len(names)).repeat([len(curves) for _, curves in scene.things])
    hints = Hints(csr_array(member.astype(float)), layer, pens, words)[thing]
    return _halved(hints, scene) if pen.chance(0.2) else hints


def _halved(hints: Hints, scene: Scene) -> Hints:
    """With each half of a wide door or window as a block of its own, as when one leaf is placed and then mirrored."""
    far = []
    for name, curves in scene.things:
        boxes = curves.boxes()
        low, high = enclosing(boxes).reshape(2, 2)
        axis, halves = (high - low).argmax(), name in ("door", "window") and (high - low).max() > _ONE_LEAF
        far.append((boxes[:, axis] + boxes[:, axis + 2] > (low + high)[axis] + 1e-6) & halves)
    second = csr_array(hints.blocks.multiply(np.concatenate(far)[:, None]))
    return replace(hints, blocks=hstack([hints.blocks - second, second], format="csr"))


def withheld(hints: Hints, rng: Generator) -> Hints:
    """A random part of the hints, so that the model is good without any of them, and does not trust a name."""
    none = Hints.none(len(hints.layer))
    if rng.random() < 0.33:
        return none
    for field, chance in (("blocks", 0.2), ("layer", 0.15), ("pen", 0.25)):
        if rng.random() < chance:
            hints = replace(hints, **{field: getattr(none, field)})
    said, which = np.unique(hints.names, return_inverse=True)
    lies = (rng.random(len(said)) < 0.08) & (said > 0)
    said = np.where(lies, 1 << rng.integers(len(TOPICS), size=len(said)), said) * (
        rng.random(len(said)) < 0.85
    )
    return replace(hints, names=said[which].reshape(-1, 2) * (rng.random(2) < 0.7))
