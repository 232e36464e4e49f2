"""What exporters and hurried drafters do to a clean plan."""

from dataclasses import replace

import numpy as np
from numpy import ndarray
from numpy.random import Generator

from rendscope.geometry.curves import Curves, Kind
from rendscope.geometry.plane import similarity
from rendscope.ragged import spread
from rendscope.training.drawings.plan import Plan


def roughen(plan: Plan, rng: Generator) -> Plan:
    """Each fault by chance, then any turn."""
    plan = faulty(plan, rng)
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else 0
    return replace(plan, curves=plan.curves.transformed(similarity(np.exp(1j * angle))))


def faulty(plan: Plan, rng: Generator) -> Plan:
    for fault, chance in ((_gaps, 0.35), (_doubles, 0.15), (_chords, 0.35), (_rounding, 0.15)):
        if rng.random() < chance:
            plan = plan.remade(*fault(plan.curves, rng))
    return plan


def plotted(plan: Plan, rng: Generator) -> Plan:
    """As chords on a plotter's dots, which on a plan are some millimetres apart."""
    plan = plan.remade(*_chords(plan.curves, rng)) if rng.random() < 0.5 else plan
    return replace(plan, curves=_rounded(plan.curves, rng.uniform(0.001, 0.008) / plan.metres))


def flattened(curves: Curves, chords: ndarray) -> tuple[Curves, ndarray]:
    """Each curve as that many equal chords, and the curve that each chord came from."""
    row, place = spread(chords)
    return Curves.lines(curves.at(row, place / chords[row]), curves.at(row, (place + 1) / chords[row])), row


def dashed(curves: Curves, period: float, ink: float) -> tuple[Curves, ndarray]:
    """Each curve as separate dashes that cover the share `ink` of it, and the curve that each came from."""
    dashes = np.ceil(curves.lengths() / period).clip(1, 60).astype(int)
    row, place = spread(dashes)
    whole = dashes[row] - 1 + ink
    return curves.trimmed(row, place / whole, (place + ink) / whole), row


def _chords(curves: Curves, rng: Generator) -> tuple[Curves, ndarray]:
    if rng.random() < 0.5:
        chords = np.diff(curves.flatten(np.radians(rng.choice([3, 5, 10, 15, 22.5, 30, 45])))[1]) - 1
    else:
        chords = np.full(len(curves), rng.choice([6, 8, 12, 16, 24, 32]))
    return flattened(curves, np.where(curves.kind == Kind.LINE, 1, chords))


def _gaps(curves: Curves, rng: Generator) -> tuple[Curves, ndarray]:
    """Ends that stop short or run over, and lines that lie a little off."""
    rows, lengths = np.arange(len(curves)), curves.lengths()
    size = np.minimum(lengths, 3 * np.median(lengths)) * rng.choice([0.003, 0.01, 0.025])
    size *= rng.random(len(rows)) < rng.choice([0.1, 0.3, 1])
    start, end = rng.normal(0.3, 1, (2, len(rows))) * size / (lengths + 1e-300)
    moved = curves.trimmed(rows, start, 1 - end)
    shift = rng.normal(0, 0.25, (len(rows), 1, 2)) * size[:, None, None]
    return Curves(moved.kind, moved.control + shift, moved.angles), rows


def _doubles(curves: Curves, rng: Generator) -> tuple[Curves, ndarray]:
    again = np.flatnonzero(rng.random(len(curves)) < rng.choice([0.1, 1]))
    rows = np.concatenate([np.arange(len(curves)), again])
    return curves[rows], rows


def _rounding(curves: Curves, rng: Generator) -> tuple[Curves, ndarray]:
    step = np.quantile(curves.lengths(), 0.8) * 10 ** rng.uniform(-4, -2.3)
    return _rounded(curves, step), np.arange(len(curves))


def _rounded(curves: Curves, step: float) -> Curves:
    control = np.round(curves.control / step) * step
    lines = curves.kind == Kind.LINE
    control[lines] = Curves.lines(control[lines, 0], control[lines, 3]).control
    return Curves(curves.kind, control, curves.angles)
