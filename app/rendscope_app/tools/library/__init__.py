"""Search by shape."""
