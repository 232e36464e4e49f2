"""Remaking and scoring a bundled model by name."""

from rendscope.training.drawings import evaluate, train

__all__ = ["evaluate", "train"]
