"""The network (RendNet 3.3 to 3.7)."""
