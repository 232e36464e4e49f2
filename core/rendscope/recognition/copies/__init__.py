"""Find by example: poses are proposed from strokes and learned features, and a geometric fit scores them."""
