"""Generating plans, and training, teaching and scoring the models for drawings."""
