"""The window that sets feature maps side by side."""
