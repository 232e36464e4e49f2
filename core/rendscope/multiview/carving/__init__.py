"""Taking from a visual hull what the lines inside its outlines show to be hollow."""
