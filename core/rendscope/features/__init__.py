"""Ways to look at learned features."""
