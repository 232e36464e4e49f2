"""Numbers and categories as colours, with the legend that reads them back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

# Stops that rise evenly in lightness, and stops that part either way from a grey. All show on white and on black.
RISING = ("#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#f0d51d")
PARTING = ("#2456a6", "#6ba3d6", "#c4c4c4", "#ec9566", "#b5202e")
CATEGORIES = (
    "#2f7de1", "#e8710a", "#1a9e5c", "#d93a3a", "#8e5bd9", "#12b5c9",
    "#e3c018", "#e26fb5", "#8a5a2b", "#9ccc3c", "#23408e", "#6f7b86",
)  # fmt: skip
BLANK = "#b4b9c1"


@dataclass(frozen=True)
class Legend:
    title: str
    ramp: Sequence[str] = ()  # colours from the first of `ends` to the last
    ends: tuple[float, float] = (0, 1)
    swatches: Sequence[tuple[str, str]] = ()  # a colour and what it means
    explained: Sequence[float] = ()  # each principal component's share of the variance


@dataclass(frozen=True)
class Painted:
    colours: ndarray  # (P, 3) bytes
    legend: Legend
    values: ndarray | None = None  # (P,) what the colours stand for


def as_bytes(colours: Sequence[str]) -> ndarray:
    return np.frombuffer(bytes.fromhex("".join(colour[1:] for colour in colours)), np.uint8).reshape(-1, 3)


def along(ramp: Sequence[str], shares: ndarray) -> ndarray:
    """(..., 3) bytes for shares from 0 to 1."""
    stops = np.linspace(0, 255, len(ramp))
    table = np.column_stack([np.interp(np.arange(256), stops, channel) for channel in as_bytes(ramp).T])
    return table.round().astype(np.uint8).take((shares.clip(0, 1) * 255).astype(np.uint8), axis=0)


def graded(values: ndarray, title: str, low: float, high: float, ramp: Sequence[str] = RISING) -> Painted:
    high = high if high > low else low + 1
    return Painted(along(ramp, (values - low) / (high - low)), Legend(title, ramp, (low, high)), values)


def sorted_into(groups: ndarray, title: str, swatches: Sequence[tuple[str, str]]) -> Painted:
    """Group -1 is blank."""
    table = as_bytes([*(colour for colour, _ in swatches), BLANK])
    return Painted(table.take(groups, axis=0), Legend(title, swatches=swatches))


def blank(fragments: int, reason: str) -> Painted:
    return sorted_into(np.full(fragments, -1), reason, ())
