"""Views that are generated from parts, and the score of the exact solid on them."""
