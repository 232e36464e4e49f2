"""Drawings and their curves, held as arrays."""
