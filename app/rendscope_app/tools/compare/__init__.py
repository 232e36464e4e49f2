"""Feature maps side by side."""
