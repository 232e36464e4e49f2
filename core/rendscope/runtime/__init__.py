"""Devices and model files."""
