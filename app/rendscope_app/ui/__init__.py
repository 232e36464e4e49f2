"""The views, pages and small widgets that every kind of document is shown with."""
