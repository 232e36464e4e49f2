"""Labelled parts, generated and public, and the recipes that learn from them."""
