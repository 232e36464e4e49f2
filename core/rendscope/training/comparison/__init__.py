"""The experiments that compare networks: BYOL (4.4), the variants of table 4, and the PointNet of table 2."""
