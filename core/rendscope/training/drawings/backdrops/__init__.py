"""Drawings that hold no symbol, so that the model learns to say nothing."""
