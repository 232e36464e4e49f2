"""From multiview drawings to a point cloud, by direct epipolar sampling."""

METHODS = ("carved", "hull", "paper")
DEFAULT_METHOD = "carved"
UNKNOWN_SIDE = 100.0  # millimetres: the longest side in a STEP file of an object whose size is not known
