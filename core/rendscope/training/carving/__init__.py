"""Training and scoring the model that carves a hull."""
