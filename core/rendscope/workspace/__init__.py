"""A person's work on drawings: choices laid over the results, undo, and saving."""
