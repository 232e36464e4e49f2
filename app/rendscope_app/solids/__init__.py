"""The page for one object's views: their corrections, the stepper and the cloud."""
