"""Random parts with a label for each face."""

from collections import Counter
from contextlib import suppress

import numpy as np
from numpy.random import Generator

from rendscope.kernel.meshing import to_part
from rendscope.progress import Progress
from rendscope.training.example_pool import deadline, held_out_seeds, made_apart
from rendscope.training.parts import blanks
from rendscope.training.parts.edge_cuts import EDGE_CUTS, add_edge_cut
from rendscope.training.parts.face_cuts import FACE_CUTS, add_face_cut
from rendscope.training.parts.job import Job
from rendscope.training.parts.labelled import LabelledPart
from rendscope.training.parts.machining import Workpiece

_SIZE = 100.0
_ALL = [*list(EDGE_CUTS)[:-1], *FACE_CUTS[:-1]]
_FLAT = [label for label in _ALL if "circular" not in label and "hole" not in label and label != "Oring"]
# How often each of FACE_CUTS is met in parts that people design.
_USUAL = np.array([10, 0.4, 1.5, 0.4, 5, 0.4, 3, 0.6, 2.5, 0.8, 3])
FAMILIES = {"cube": 0.06, "crowded": 0.56, "block": 0.14, "plate": 0.06, "bracket": 0.06, "turned": 0.12}


def plan_job(rng: Generator, family: str) -> Job:
    """A cube and a crowded block are as the public data sets have them; the rest are as people design."""
    job = Job(rng, _SIZE, real=family not in ("cube", "crowded"))
    if not job.real:
        blanks.block(job, _SIZE * 0.6 * (np.ones(3) if family == "cube" else rng.uniform(0.2, 1, 3)))
        labels = (
            rng.choice(_FLAT, rng.integers(1, 7))
            if family == "cube"
            else rng.choice(_ALL, rng.integers(2, 12))
        )
        for label in sorted(labels, key=_ALL.index):
            (add_edge_cut if label in EDGE_CUTS else add_face_cut)(job, str(label))
        return job
    if family == "block":
        blanks.block(job, _SIZE * np.array([0.7, 0.7 * job.spread(0.15, 1), 0.6 * job.spread(0.025, 1)]))
        if job.chance(0.2):  # a housing or a tube
            hollow = str(rng.choice(["rectangular_pocket", "rectangular_pocket", "rectangular_passage"]))
            add_face_cut(job, hollow, job.landings[4], rng.uniform(0.75, 0.93))
    else:
        {"plate": blanks.plate, "bracket": blanks.bracket, "turned": blanks.turned}[family](job)
    for _ in range(rng.integers(1, 4) * job.chance(0.08 if family == "turned" else 0.35) * (not job.cuts)):
        if (top := blanks.add_boss(job)) and job.chance(0.5):
            add_face_cut(job, str(rng.choice(["through_hole", "blind_hole"])), top, rng.uniform(0.3, 0.8))
    for label in rng.choice(list(EDGE_CUTS), rng.integers(4)):
        add_edge_cut(job, str(label))
    for label in rng.choice(
        FACE_CUTS,
        rng.choice([0, 0, 1, 2]) if family == "turned" else rng.integers(7),
        p=_USUAL / _USUAL.sum(),
    ):
        if len(job.cuts) < 18:
            add_face_cut(job, str(label))
    return job


@deadline()
def generate(rng: Generator, family: str | None = None) -> LabelledPart | None:
    """None if the kernel cannot make what was planned."""
    family = family or str(rng.choice(list(FAMILIES), p=list(FAMILIES.values())))
    job = plan_job(rng, family)
    # The kernel's many kinds of failure have no common base in Python.
    try:
        piece = Workpiece(job)
        if family != "cube" and not job.real and job.chance(0.12):
            piece.finish(0.7, chamfer=False, straight=True)
        piece.cut()
        if not piece.is_whole:
            return None
        for _ in range(rng.choice([0, 1, 2, 3, 5]) if job.real else job.chance(0.2)):
            with suppress(Exception):
                piece.finish(0.4 if job.real else 0.8, job.real and job.chance(0.4), straight=not job.real)
        part = to_part(piece.shape, Counter())
    except Exception:
        return None
    numbers = {tag: number for number, tag in enumerate(piece.tags)}
    labelled = LabelledPart(
        part, [tag.label for tag in piece.tags], np.array([numbers[tag] for tag in piece.tags])
    )
    return None if part.skipped else labelled


def held_out(purpose: int, count: int, progress: Progress) -> list[LabelledPart]:
    return made_apart(generate, held_out_seeds(purpose, count), "Generating parts", progress)
