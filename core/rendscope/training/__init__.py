"""Recipes that remake and score each model, their generators, and the one training loop."""
