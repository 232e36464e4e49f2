"""From multiview drawings to a point cloud, by direct epipolar sampling."""
