"""One parser a mesh format. Each returns vertices (V, 3) and triangles (T, 3), and counts what it skipped.

A damaged file makes them raise a `FormatError`, or else a `ValueError`, a `LookupError` or the like.
"""
