"""The window, with its commands, dialogs and layout."""
