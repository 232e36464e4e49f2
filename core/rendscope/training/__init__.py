"""Generated plans, recipes, the training loop and scoring."""
