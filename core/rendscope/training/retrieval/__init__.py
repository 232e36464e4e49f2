"""Training and scoring the embedders."""
