"""Reading an engineering sheet from its vectors: the strokes' roles, the figures, their poses and the true size."""
