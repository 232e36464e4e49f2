"""Sheets that are generated from parts, and the score of `reconstruct` on sheets."""
