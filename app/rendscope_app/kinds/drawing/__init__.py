"""Plans and other drawings, whose symbols are counted."""
