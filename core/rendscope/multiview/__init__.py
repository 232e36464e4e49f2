"""From multiview drawings to a point cloud, by direct epipolar sampling."""

METHODS = ("carved", "hull", "paper")
DEFAULT_METHOD = "carved"
